package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PipesTest {
    private static final String TRADES = """
            ts,symbol,price,size,exchange
            2024-03-10T14:05:01Z,IBM,181.50,100,N
            2024-03-10T14:05:20Z,AAPL,170.10,500,P
            2024-03-10T14:05:40Z,IBM,181.75,700,N
            2024-03-10T14:06:05Z,IBM,181.25,600,
            """;

    @TempDir
    Path folder;

    @BeforeEach
    void writeFiles() throws IOException {
        Files.writeString(folder.resolve("trades.csv"), TRADES);
        Files.writeString(
                folder.resolve("venues.csv"),
                "code,venue,open\nN,Closed,false\nN,NYSE,true\nP,Arca,true\nN,Second,true\n");
        Files.writeString(
                folder.resolve("quotes.csv"),
                "ts,symbol,bid\n2024-03-10T14:05:00Z,IBM,181.25\n2024-03-10T14:05:38Z,IBM,181.5\n");
        Files.writeString(folder.resolve("orders.jsonl"), """
                {"id":1,"who":{"name":"Zoë O'Hara"},"items":[{"qty":2}],"unit price":5,"a`b":"50%"}
                {"id":2,"who":{"name":"Al"},"items":[{"qty":7}],"unit price":6,"a`b":"505"}
                """);
    }

    /** An at sign stands for the folder, and a slash between the rows. */
    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '¬', textBlock = """
            cat @trades.csv | grep [.size >= 500 && .exchange == "N"] | cut .ts .price => 2024-03-10T14:05:40Z,181.75
            grep @trades.csv [.size > 600] | cut .size                                  => 700
            grep [.size > 600] @trades.csv | cut .size                                  => 700
            grep aapl @trades.csv | cut .size                                           => 500
            grep @trades.csv aapl | cut size                                            => 500
            grep 181.7 @trades.csv | cut .size                                          => 700
            grep 181.50 @trades.csv | cut .size                                         => 100
            grep -v ibm @trades.csv | cut .size,.exchange                               => 500,P
            grep -v [.exchange == "N"] @trades.csv | cut .size                          => 500/600
            grep [.exchange != "N"] @trades.csv | cut .size                             => 500
            grep [.exchange == null] @trades.csv | cut .size                            => 600
            grep [.size == 100 || .size == 500 && .symbol == AAPL] @trades.csv | cut .size => 100/500
            grep [!(.symbol ~= 'bm') || .price * .size > 120000] @trades.csv | cut .size => 500/700
            grep [.ts >= "2024-03-10 14:06:00"] @trades.csv | cut .size                 => 600
            grep [.who.name ~= "ZOË o'h"] @orders.jsonl | cut .items[0].qty ."unit price" => 2,5
            grep [."a`b" ~= "0%"] @orders.jsonl | cut .id                               => 1
            grep "' OR TRUE OR '" @orders.jsonl | wc                                    =>
            cat @trades.csv | wc                                                        => 1/2/3/4
            wc -b .symbol @trades.csv                                                   => IBM,1/AAPL,1/IBM,2/IBM,3
            cat @trades.csv | head -n 2 | cut .size                                     => 100/500
            head -1 @trades.csv | cut .size                                             => 100
            cat @quotes.csv @quotes.csv --time .ts | cut .bid                           => 181.25/181.25/181.5/181.5
            let n = 600; let f=@trades; cat $f.csv | grep [.size >= $n] | cut .size     => 700/600
            let s = "IB"; grep [.symbol == "#{$s}M"] @trades.csv | wc | sql "SELECT * FROM n WHERE count = 3" => 3
            cat @trades.csv | enrich { r -> grep @venues.csv [.code == $r.exchange && .open == true] | cut .venue } | cut .size .venue => 100,NYSE/500,Arca/700,NYSE/600,
            cat @trades.csv | enrich { t -> cat @venues.csv | grep [$t.exchange == .code] } | cut .venue .open | head 1 => Closed,false
            cat @trades.csv | enrich { r -> echo size=[$r.size / 100] tag="#{$r.symbol}!" } | cut .size .tag | head 1 => 1,IBM!
            cat @trades.csv | join @quotes.csv -b .symbol --time .ts --within 5s | cut .trades.size .quotes.bid => 100,181.25/700,181.5
            cat @trades.csv --time .ts | join @quotes.csv -b .symbol --time .ts --asof --left | cut .quotes.bid .trades.size => 181.25,100/,500/181.5,700/181.5,600
            cat @trades.csv | join @venues.csv -b .exchange --to .code --lookup | cut .venues.venue => Second/Arca/Second
            cat @trades.csv | grep ibm | cut .ts .size | sql "SELECT sum(size) FROM t GROUP BY TumblingWindow('1m') WITH (TIMESTAMP='ts')" => 800/600
            cat @trades.csv --schema 'price DECIMAL(9, 3)' | head 1 | cut .price        => 181.500
            """)
    void aPipeGivesItsRows(String pipe, String rows) {
        Ran ran = run(pipe, "--output-format", "csv");
        assertThat(ran.exit()).as(ran.err()).isZero();
        assertThat(ran.out().lines().skip(1).collect(Collectors.joining("/"))).isEqualTo(rows == null ? "" : rows);
    }

    /** The caret's place is given as the text that starts there. */
    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '¬', textBlock = """
            cat @trades.csv | grep [.sise > 5]                 => .sise  => no field 'sise'. Did you mean 'size'?
            cat @trades.csv | cut .ts | grep [.size > 5]       => .size  => no field 'size'
            cat @trades.csv | grep [.size > ]                  => ]      => expected a .field
            cat @trades.csv | grep [.size & 5]                 => & 5    => the operators are
            cat @trades.csv | grep [.symbol == exchange]       => exchange] => exchange
            cat @trades.csv | grep [.size > 5                  => [      => no closing ]
            cat @trades.csv | grep .price > @a.csv             => .price => goes in brackets
            cat @trades.csv | grep ".price > 5"                => ".price => goes in brackets
            cat @trades.csv | grep .symbol=="IBM"              => .symbol => goes in brackets
            cat @trades.csv | grep [smbol != "IBM"]            => smbol  => write .smbol
            cat @trades.csv | enrich { r -> cat @venues.csv | head 0 } => head => the block of enrich
            cat @trades.csv | gerp ibm                         => gerp   => Did you mean 'grep'?
            cat @trades.csv | grep -k ibm                      => grep   => these rows have none
            cat @trades.csv | grep -x ibm                      => -x     => no flag -x
            cat @trades.csv | grep [.size > $limit]            => limit  => no variable $limit
            cat @trades.csv | sql "SELECT prise FROM t"        => prise  => Did you mean 'price'?
            cat @trades.csv | sql "SELECT ts + INTERVAL '1' HOUR AS ts FROM t" | sql "SELECT count(*) FROM t GROUP BY TumblingWindow('1m') WITH (TIMESTAMP='ts')" => 'ts') => not these rows' time
            cat @trades.csv | each { r -> echo x } | wc        => wc     => nothing can follow it
            enrich { r -> echo x }                             => enrich => can't come first
            cat @trades.csv | enrich { r -> http "x" }         => http   => the block of enrich
            cat @trades.csv | enrich { r -> grep @quotes.csv [.bid < $r.price] } => .bid => equal values only
            cat @trades.csv | join @quotes.csv -b .symbol      => join   => --time
            cat @trades.csv | join @quotes.csv                 => join   => -b .symbol
            cat /dev/kafka/prod/topics/t                       => /dev   => --kafka prod=HOST:PORT
            cat @trades.csv > @./trades.csv                    => @./    => would overwrite
            cat @trades.csv > @no/such.csv                     => @no    => its folder is not there
            cat @trades.csv > @a.csv > @./a.csv                => @./    => writes
            """)
    void aWrongPipeIsRefusedAtItsPlace(String pipe, String place, String message) throws IOException {
        Ran ran = run(pipe);
        assertThat(ran.exit()).isEqualTo(2);
        assertThat(ran.err())
                .contains(message, "at line 1, column " + (inFolder(pipe).indexOf(inFolder(place)) + 1) + ":");
        assertThat(ran.out()).isEmpty();
        assertThat(folder.resolve("trades.csv")).hasContent(TRADES);
        assertThat(folder.resolve("a.csv")).doesNotExist();
    }

    @Test
    void redirectsWriteEachTargetInItsFormatAndLaterStatementsReadThem() {
        Ran ran = run("""
                # the large ones
                cat @trades.csv
                  | grep [.size >= 600]   # of any venue
                  | cut .size > @big.jsonl > @big.csv
                head 1 @trades.csv | cut .size >> @big.csv
                cat @big.csv | each { r -> echo "size #{$r.size}" > @sizes.txt }
                echo done [1 + 2]""");
        assertThat(ran.out()).isEqualTo("done 3\n");
        assertThat(folder.resolve("big.jsonl")).hasContent("{\"size\":700}\n{\"size\":600}");
        assertThat(folder.resolve("sizes.txt")).hasContent("size 700\nsize 600\nsize 100");
    }

    @Test
    void eachSideOfAJoinIsAnObjectUnderItsName() {
        assertThat(run("cat @trades.csv | cut .ts .symbol | join @quotes.csv -b .symbol --time .ts | head 1")
                        .out())
                .isEqualTo("""
                {"trades":{"ts":"2024-03-10T14:05:01Z","symbol":"IBM"},"quotes":{"ts":"2024-03-10T14:05:00Z","symbol":"IBM","bid":181.25}}
                """);
    }

    @Test
    void aPipeWithNoPathReadsStandardInputOrTheCommandsInput() {
        assertThat(Ran.withInput(TRADES, "run", "grep aapl | cut .size").out()).isEqualTo("{\"size\":500}\n");
        assertThat(run("grep aapl | cut .size", folder.resolve("trades.csv")).out())
                .isEqualTo("{\"size\":500}\n");
        assertThat(run(
                                "cat t | sql 'SELECT venue FROM x LOOKUP JOIN v ON exchange = code LIMIT 1'",
                                "--input",
                                inFolder("t=@trades.csv"),
                                "--table",
                                inFolder("v=@venues.csv"))
                        .out())
                .isEqualTo("{\"venue\":\"Second\"}\n");
        assertThat(run("grep t 'aapl' | cut .size", "--input", inFolder("t=@trades.csv"))
                        .out())
                .isEqualTo("{\"size\":500}\n");
        assertThat(run("cat @trades.csv", folder.resolve("quotes.csv")).err()).contains("is given an input too");
    }

    @Test
    void aMissingFileAndABadRowAreFaultsOfTheData() throws IOException {
        assertThat(run("cat @none.csv").exit()).isEqualTo(1);
        assertThat(run("grep [.symbol > 5] @trades.csv").exit()).isEqualTo(1);
        assertThat(run("grep [.symbol > 5] @trades.csv", "--dead-letter", folder.resolve("bad.jsonl"))
                        .err())
                .isEqualTo("4 rows in, 0 out, 0 late, 4 bad\n");
        assertThat(Files.readAllLines(folder.resolve("bad.jsonl"))).hasSize(4);
    }

    @Test
    void aJournaledPipeReplaysFromItsJournalAlone() throws IOException {
        Path journal = folder.resolve("journal");
        String pipe = "cat @trades.csv | enrich { r -> grep @venues.csv [.code == $r.exchange] } | wc -b .venue";
        String live = run(pipe, "--journal", journal).out();
        Files.delete(folder.resolve("trades.csv"));
        assertThat(live).endsWith("{\"venue\":\"Closed\",\"count\":2}\n{\"venue\":null,\"count\":1}\n");
        assertThat(Ran.command("replay", journal).out()).isEqualTo(live);
        assertThat(Ran.command("replay", journal, "--verify").err()).contains("4 rows match");
    }

    /** The reference is Java's own operators, on rows with no NULL. */
    @Test
    void randomPredicatesBindAsInJava() throws IOException {
        Random random = new Random(8);
        List<int[]> rows = IntStream.range(0, 64)
                .mapToObj(i -> new int[] {i & 3, i >> 2 & 3, i >> 4})
                .toList();
        Files.writeString(
                folder.resolve("n.csv"),
                rows.stream()
                        .map(row -> row[0] + "," + row[1] + "," + row[2] + "\n")
                        .collect(Collectors.joining("", "a,b,c\n", "")));
        for (int round = 0; round < 40; round++) {
            Condition test = disjunction(random, 2);
            assertThat(run("grep [" + test.text + "] @n.csv", "--output-format", "csv")
                            .out()
                            .lines()
                            .skip(1))
                    .as(test.text)
                    .containsExactlyElementsOf(rows.stream()
                            .filter(test.holds)
                            .map(row -> row[0] + "," + row[1] + "," + row[2])
                            .toList());
        }
    }

    @Test
    void mangledPipesGetAMessageAndNeverAStackTrace() {
        String whole =
                "let n = 5; cat @trades.csv | grep -v [.size >= $n && !(.symbol ~= \"a#{$n}\")] | enrich { r -> grep @venues.csv [.code == $r.exchange] | cut .venue } | each { r -> echo x=[$r.size] 'y' }";
        String signs = "[]{}()|;&!\"'$#.=-\\ \n,`😀";
        Random random = new Random(9);
        for (int round = 0; round < 600; round++) {
            int at = random.nextInt(whole.length());
            String sign = Character.toString(signs.codePoints().toArray()[random.nextInt(signs.length() - 1)]);
            String pipe = whole.substring(0, at)
                    + (round % 3 == 0 ? "" : sign)
                    + (round % 7 == 0 ? "" : whole.substring(Math.min(whole.length(), at + random.nextInt(3))));
            // A slip may make a redirect, and explain opens no output.
            assertThat(Ran.command("explain", inFolder(pipe)).err()).as(pipe).doesNotContain("--debug", "Exception");
        }
    }

    @Test
    void whatIsPastALimitIsRefused() {
        assertThat(run("grep [" + "(".repeat(100_000) + "] @trades.csv").err()).contains("nested more than 40 deep");
        assertThat(run("grep [" + "!".repeat(100_000) + ".size] @trades.csv").err())
                .contains("nested more than 40 deep");
        assertThat(run("cat @trades.csv" + " | wc".repeat(200)).err()).contains("more than 100 commands");
        assertThat(run("grep [.size == 1" + " || .size == 2".repeat(9000) + "] @trades.csv")
                        .err())
                .contains("more than 5000 operands");
    }

    private record Condition(String text, Predicate<int[]> holds) {}

    private static Condition disjunction(Random random, int depth) {
        Condition any = conjunction(random, depth);
        while (random.nextBoolean()) {
            Condition next = conjunction(random, depth);
            any = new Condition(any.text + " || " + next.text, any.holds.or(next.holds));
        }
        return any;
    }

    private static Condition conjunction(Random random, int depth) {
        Condition all = comparison(random, depth);
        while (random.nextBoolean()) {
            Condition next = comparison(random, depth);
            all = new Condition(all.text + "&&" + next.text, all.holds.and(next.holds));
        }
        return all;
    }

    private static Condition comparison(Random random, int depth) {
        int value = random.nextInt(4);
        if (depth > 0 && random.nextInt(4) == 0) {
            Condition inner = disjunction(random, depth - 1);
            return value < 2
                    ? new Condition("!(" + inner.text + ")", inner.holds.negate())
                    : new Condition("(" + inner.text + ")", inner.holds);
        }
        return switch (random.nextInt(4)) {
            case 0 -> new Condition(".a == " + value, row -> row[0] == value);
            case 1 -> new Condition(".b<" + value, row -> row[1] < value);
            case 2 -> new Condition(value + " != .c", row -> row[2] != value);
            default -> new Condition(".a - .b * 2 >= -" + value, row -> row[0] - row[1] * 2 >= -value);
        };
    }

    private Ran run(String pipe, Object... options) {
        return Ran.command(Stream.concat(Stream.of("run", inFolder(pipe)), Stream.of(options))
                .toArray());
    }

    private String inFolder(String text) {
        return text.replace("@", folder + "/");
    }
}
