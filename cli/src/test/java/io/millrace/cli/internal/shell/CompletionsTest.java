package io.millrace.cli.internal.shell;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.cli.internal.run.PipeSession;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.connectors.api.Endpoint;
import io.millrace.engine.ClientSettings;
import io.millrace.pipelines.internal.endpoint.NamedServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CompletionsTest {
    private static final String CURSOR = "^";

    private final PipeSession session = new PipeSession(
            Terminal.silent(),
            NamedServers.NONE.with("kafka", "local", new Endpoint("127.0.0.1:9092", ClientSettings.none())),
            List.of());

    @BeforeEach
    void fillTheFolder(@TempDir Path folder) throws IOException {
        Files.writeString(folder.resolve("trades.csv"), "symbol,price,size,unit cost\nA,1.5,10,2\n");
        Files.writeString(folder.resolve("names.jsonl"), "{\"ticker\":\"A\",\"title\":\"a\"}\n");
        Files.writeString(Files.createDirectory(folder.resolve("old days")).resolve("p&l.csv"), "day\n1\n");
        Files.writeString(folder.resolve(".hidden"), "");
        session.changeFolder(folder.toString());
        String let = "let src = trades.csv";
        session.let(PipeSession.parse(let).get(0));
    }

    /** What would be typed in place of the word at the mark, or at the end. */
    private List<String> offers(String marked) {
        CompletionPoint spot = new CompletionPoint(
                marked.replace(CURSOR, ""), marked.contains(CURSOR) ? marked.indexOf(CURSOR) : marked.length());
        return new Completions(session)
                .at(spot).stream()
                        .map(candidate -> spot.escape(candidate.value(), candidate.complete())
                                .toString())
                        .toList();
    }

    @Test
    void commands() {
        assertThat(offers("h")).containsExactly("head", "help", "history");
        assertThat(offers("ls; sel")).containsExactly("SELECT");
        assertThat(offers("cat trades.csv |h")).containsExactly("head");
        assertThat(offers("cat trades.csv | each { r -> ec")).containsExactly("echo");
    }

    @Test
    void paths() {
        assertThat(offers("cat ")).containsExactly("names.jsonl", "old\\ days/", "trades.csv");
        assertThat(offers("cd ")).containsExactly("old\\ days/");
        assertThat(offers("cat old\\ days/")).containsExactly("old\\ days/p'&'l.csv");
        assertThat(offers("cat \"old days/p")).containsExactly("\"old days/p&l.csv\"");
        assertThat(offers("cat .h")).containsExactly(".hidden");
        assertThat(offers("grep x ./tr")).containsExactly("./trades.csv");
        assertThat(offers("cat trades.csv >na")).containsExactly("names.jsonl");
        assertThat(offers("cat /dev/kafka/")).containsExactly("/dev/kafka/local/");
        assertThat(offers("cat /dev/kafka/local/t")).containsExactly("/dev/kafka/local/topics/");
        assertThat(offers("cat nowhere/")).isEmpty();
    }

    @Test
    void variables() {
        assertThat(offers("cat $s")).containsExactly("$src");
        assertThat(offers("echo \"from #{$")).containsExactly("$src");
    }

    @Test
    void fieldsAreThoseAtThatPointOfThePipe() {
        assertThat(offers("cat $src | cut .pri")).containsExactly(".price");
        assertThat(offers("cat $src | cut ")).containsExactly(".symbol", ".price", ".size", ".\"unit cost\"");
        assertThat(offers("cat $src | cut .size .price | grep [.price>1 &&(.s")).containsExactly(".size");
        assertThat(offers("cat $src | wc -b .symbol | grep [.^] | cut .count")).containsExactly(".symbol", ".count");
        assertThat(offers("grep [.t^] names.jsonl")).containsExactly(".ticker", ".title");
        assertThat(offers("cat $src | join names.jsonl -b .symbol --to .tic")).containsExactly(".ticker");
        assertThat(offers("cat $src | enrich { r -> cat names.jsonl | grep [.tic"))
                .containsExactly(".ticker");
        assertThat(offers("cat $src | enrich { r -> cat names.jsonl | grep [.ticker == $r.sy"))
                .containsExactly("$r.symbol");
        assertThat(offers("cat missing.csv | cut .")).isEmpty();
        assertThat(offers("cat | cut .")).isEmpty();
    }

    @Test
    void sqlHasSourcesAndColumns() {
        assertThat(offers("SELECT * FROM tr")).containsExactly("`trades.csv`");
        assertThat(offers("SELECT * FROM `old")).containsExactly("`old days/");
        assertThat(offers("SELECT * FROM s")).containsExactly("src");
        assertThat(offers("SELECT max(pr^) FROM `trades.csv`")).containsExactly("price");
        assertThat(offers("SELECT * FROM src WHERE un")).containsExactly("`unit cost`");
        assertThat(offers("SELECT * FROM src t JOIN `names.jsonl` n ON t.symbol = n.tic"))
                .containsExactly("ticker");
        assertThat(offers("cat $src | sql \"SELECT sy")).containsExactly("symbol");
        assertThat(offers("SELECT * FROM src WHERE symbol = 'pr")).isEmpty();
    }

    @Test
    void theCursorMayStandAnywhere() {
        String line =
                "let a = 'b'; cat \\\n x|each{r->echo \"#{$r.a}\"}>y & # c\n/* d */ (SELECT `e` FROM -- f\n g); ] } | ->";
        for (int cursor = 0; cursor <= line.length(); cursor++) {
            assertThat(new CompletionPoint(line, cursor).rawWordLength()).isBetween(0, cursor);
        }
    }
}
