package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.row.MaskKey;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The match node of pipeline files. In their text here, ' stands for " and ^ for '. */
class MatchNodeTest {
    private static final String CARD = "4111111111111111";
    private static final String RISES = "'by':'card','pattern':'start up+','define':'up AS amount > PREV(amount)'";

    @TempDir
    Path folder;

    private String source = "'time':'ts'";

    private Ran run(String settings, Object... flags) throws IOException {
        Path rows = Files.writeString(folder.resolve("in.csv"), """
                ts,card,amount,note
                2025-01-01T00:00:02Z,CARD,2,
                2025-01-01T00:00:01Z,CARD,1,x
                2025-01-01T00:00:03Z,b,9,
                2025-01-01T00:00:04Z,CARD,3,
                2025-01-01T00:00:09Z,CARD,1,
                """.replace("CARD", CARD));
        String text = "{'name':'p','graph':{'nodes':[{'id':'in','source':{'path':'" + rows + "'," + source
                + "}},{'id':'m','match':{\n" + settings + "}}],'edges':[{'from':'in','to':'m'}]}}";
        Path file = Files.writeString(
                folder.resolve("p.millrace.json"), text.replace('\'', '"').replace('^', '\''));
        return Ran.command(Stream.concat(Stream.of("run", file, "--output-format", "csv"), Stream.of(flags))
                .toArray());
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '~', textBlock = """
            'measures':'count(*) AS n, sum(up.amount) AS s' => card,n,s A,3,5
            'measures':'count(*) AS n','skip':'toNextRow' => card,n A,3 A,2
            'measures':'count(*) AS n','skip':'toFirst','skipTo':'up' => card,n A,3 A,2
            'measures':'count(*) AS n','skip':'toLast','skipTo':'up' => card,n A,3
            'measures':'count(*) AS n','within':'1s' => card,n A,2
            'measures':'count(*) AS n','stateTtl':'1s' => card,n A,2
            'measures':'sum(moves.amount) AS s','subsets':'moves = (start, up)' => card,s A,6
            'measures':'timed_out() AS t, amount AS a','within':'3s','timeouts':true => card,t,a A,false,3 b,true,9 A,true,1
            'measures':'classifier() AS c','rows':'all' => card,c,ts,amount,note A,start,1,1,x A,up,2,2, A,up,4,3,
            'measures':'classifier() AS c','rows':'allAndUnmatched' => card,c,ts,amount,note A,start,1,1,x A,up,2,2, A,up,4,3, b,,3,9, A,,9,1,
            """)
    void eachSettingHasItsEffect(String settings, String expected) throws IOException {
        Ran ran = run(RISES + "," + settings);
        assertThat(ran.out()
                        .replace(CARD, "A")
                        .replaceAll("2025-01-01T00:00:0(.)Z", "$1")
                        .lines())
                .as(ran.err())
                .containsExactly(expected.split(" "));
    }

    @Test
    void aVariableMayBeAWordOfSqlAndAConditionAPredicate() throws IOException {
        Ran ran = run(
                "'pattern':'select `a b`','define':['select as .note == ^x^ && .amount < 2','`a b` AS amount = 2 -- two'],'measures':'`a b`.amount AS n'");
        assertThat(ran.out()).as(ran.err()).isEqualTo("n\n2\n");
    }

    /** The column is that of the second line, where the settings stand. */
    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '~', textBlock = """
            'pattern':'a) DEFINE a AS (true','by':'card' => 12 => where it needs a variable, or its end
            'pattern':'a','by':'card','define':'a AS true) WHERE (true' => 46 => didn't expect ')'
            'pattern':'a','by':'card','define':'amount > 1' => 37 => is no variable with its condition
            'pattern':'a','by':'card','define':'b AS amount > 1' => 37 => the pattern has no variable 'b'
            'pattern':'a','by':'card','define':'a AS amuont > 1' => 42 => Did you mean 'amount'?
            'pattern':'a','measures':'count(*)' => 35 => AS with its name
            'pattern':'a','measures':'1 AS n PATTERN (b)' => 34 => didn't expect 'PATTERN'
            'pattern':'a','by':'card','subsets':'u = (a) DEFINE a AS (b)' => 38 => is no name with its variables
            'pattern':'a','by':'card','subsets':'u = (z)' => 38 => no variable 'z'
            'pattern':'a','by':'card','within':'5^ x' => 37 => 5' x
            'pattern':'a b','by':'card','skip':'toLast','skipTo':'b) (' => 55 => no variable 'b) ('
            'pattern':'a b','by':'card','skip':'toLast' => 37 => name it in 'skipTo'
            'pattern':'a b','by':'card','timeouts':true => 40 => give 'within'
            """)
    void anErrorIsShownAtTheUsersOwnText(String settings, int column, String message) throws IOException {
        assertThat(run(settings).err()).contains(message).containsPattern("(line 2, column |:2:)" + column + "\\b");
    }

    @Test
    void allWrongEntriesAreNamedAtOnce() throws IOException {
        assertThat(run("'pattern':'a b','by':'card','define':'a AS one > 1, b AS two > 1','measures':'a.three AS n'")
                        .err())
                .contains("'one'", "'two'", "'three'");
    }

    @Test
    void withinNeedsTheSourcesTime() throws IOException {
        source = "'format':'csv'";
        assertThat(run(RISES + ",'within':'1s'").err())
                .contains("WITHIN goes by time", "give the source \"time\": \"ts\"");
    }

    @Test
    void aMaskedCardInAConditionIsMatchedAndNotStored() throws IOException {
        source += ",'schema':'card STRING MASKED KEEP LAST 4 AS last4'";
        Path journal = folder.resolve("journal");
        Ran ran = run(
                "'by':'card','pattern':'a b','define':['a AS card = ^" + CARD + "^ AND amount = 2','b AS a.card = ^"
                        + CARD + "^ AND PREV(card) IN (^" + CARD + "^)'],'measures':'b.last4 AS l'",
                "--journal",
                journal);
        assertThat(ran.out())
                .as(ran.err())
                .isEqualTo("card,l\n" + MaskKey.fromEnvironment().orElseThrow().token(CARD) + ",1111\n");
        try (Stream<Path> files = Files.walk(journal)) {
            assertThat(files.filter(Files::isRegularFile))
                    .allSatisfy(file -> assertThat(Files.readString(file, StandardCharsets.ISO_8859_1)
                                    .contains(CARD))
                            .as("%s", file)
                            .isFalse());
        }
        assertThat(Ran.command("replay", journal, "--verify").err()).contains("the live run");
    }
}
