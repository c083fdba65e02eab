package io.millrace.cli.connector;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.cli.internal.Main;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.engine.ClientSettings;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.pipelines.PipelineContext;
import io.millrace.pipelines.PipelineDefinition;
import io.millrace.server.internal.MillraceServer;
import io.millrace.server.internal.access.ServerSettings;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Nothing but a line in META-INF/services tells Millrace of {@link MemoryConnector}. */
class ClassPathConnectorTest {
    private static final String IN = "memory://main/in";
    private static final String OUT = "memory://main/out";
    private static final String FILE = """
            {"name": "opposites", "query": "SELECT n + 1 AS n FROM t",
             "inputs": {"t": {"path": "/dev/memory/here/lists/in", "first": 2}},
             "output": {"path": "/dev/memory/here/lists/out", "sign": "opposite"}}""";

    @TempDir
    Path folder;

    private record Result(int exit, String out, String err) {}

    @BeforeEach
    void fillTheList() {
        MemoryConnector.LISTS.clear();
        MemoryConnector.LISTS.put(IN, List.of(10L, 20L, 30L));
    }

    @Test
    void sqlReadsAndWritesItWithItsOwnFlags() {
        succeeds("run", "SELECT n * 2 AS n FROM t", IN, "--first", "t=2", "--output", OUT, "--sign", "opposite");
        assertThat(MemoryConnector.LISTS.get(OUT)).containsExactly(-20L, -40L);
    }

    @Test
    void aPipeReadsItByAddressAndByConnection() {
        assertThat(succeeds("run", "cat " + IN + " | grep [.n > 20]")).isEqualTo("{\"n\":30}\n");
        succeeds(
                "run",
                "cat t > /dev/memory/here/lists/out",
                "--input",
                "t=" + IN,
                "--first",
                "t=1",
                "--store",
                "here=main");
        assertThat(MemoryConnector.LISTS.get(OUT)).containsExactly(10L);
    }

    @Test
    void grepTellsItsAddressFromTheText() {
        assertThat(succeeds("run", "grep " + IN + " 2")).isEqualTo("{\"n\":20}\n");
        assertThat(succeeds("run", "grep /dev/memory/here/lists/in 3", "--store", "here=main"))
                .isEqualTo("{\"n\":30}\n");
    }

    @Test
    void aJoinWithNoTimeIsAdvisedInTheLanguageThatItIsWrittenIn() throws IOException {
        String file = """
                {"name": "pairs", "graph": {
                 "nodes": [{"id": "a", "source": {"path": "IN"}}, {"id": "b", "source": {"path": "IN"}},
                           {"id": "j", "join": {"type": "interval", "on": ["n"]}}],
                 "edges": [{"from": "a", "to": "j"}, {"from": "b", "to": "j"}]}}""".replace("IN", IN);

        assertThat(command("run", write(file)).err)
                .contains("time field in \"time\", or give the join \"type\": \"lookup\"")
                .doesNotContain("--time", "--lookup");
        assertThat(command("run", "cat " + IN + " | join " + IN + " -b .n --within 1s").err)
                .contains("--time .FIELD", "--lookup");
    }

    @Test
    void aPipelineFileHasItsOptions() throws IOException {
        succeeds("run", write(FILE), "--store", "here=main");
        assertThat(MemoryConnector.LISTS.get(OUT)).containsExactly(-11L, -21L);
    }

    @Test
    void anEmbedderNamesItsConnection() throws Exception {
        PipelineContext context =
                PipelineContext.defaults().withConnection("memory", "here", "main", ClientSettings.none());
        try (Job job = PipelineDefinition.read(Path.of(write(FILE))).start(context, JobOptions.staged())) {
            job.awaitEnd();
        }
        assertThat(MemoryConnector.LISTS.get(OUT)).containsExactly(-11L, -21L);
    }

    @Test
    void aPipelineFileIsCheckedAgainstTheirTypes() throws IOException {
        Result result = command("run", write(FILE.replace("2}", "true}").replace("\"opposite\"", "\"up\"")));
        assertThat(result.err)
                .contains("'first' is true: give a whole number", "'sign' can't be 'up': give one of same, opposite");
        result = command(
                "run",
                write(FILE.replace(
                        "/dev/memory/here/lists/out", folder.resolve("out.csv").toString())),
                "--store",
                "here=main");
        assertThat(result.err).contains("'sign' is for a list: leave it out for ");
    }

    @ParameterizedTest
    @CsvSource({"delimiter, ;;", "encoding, runes"})
    void aBadValueIsNamedAsItWasGiven(String option, String value) throws IOException {
        String csv = Files.writeString(folder.resolve("in.csv"), "n\n1\n").toString();
        String file =
                "{\"name\": \"p\", \"query\": \"SELECT n FROM t\", \"inputs\": {\"t\": {\"path\": \"%s\", \"%s\": \"%s\"}}}"
                        .formatted(csv, option, value);

        assertThat(command("run", "SELECT n FROM t", csv, "--" + option, value).err)
                .contains("--" + option + " can't be '" + value + "'");
        assertThat(command("run", "cat " + csv, "--" + option, value).err)
                .contains("--" + option + " can't be '" + value + "'");
        assertThat(command("run", write(file)).err)
                .contains("'" + option + "' can't be '" + value + "'")
                .doesNotContain("--" + option);
    }

    @Test
    void theHelpShowsItsFlags() {
        assertThat(succeeds("run", "--help"))
                .contains("--first=NAME=N", "--sign=same|opposite", "100% of", "--store=NAME=STORE");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "IN --output IN | 't' would read what the job writes to memory://main/in: name another list",
                "IN --first t=many | --first can't be 'many': give a whole number",
                "IN --first u=1 | give NAME=N, with the name of an --input NAME=memory:...",
                "IN --sign same | --sign is for a list: add --output memory://STORE/LIST",
                "IN --output OUT --sign up | --sign can't be 'up': give one of opposite, same",
                "IN --late OUT | a list is for the results: give late or bad rows a file or a topic",
                "--table t=IN | a list gives a stream, and 't' is a table",
                "/dev/memory/there/lists/in | there is no memory store 'there': name it with --store there=STORE",
                "/dev/memory/here/in | is no list: write /dev/memory/STORE/lists/LIST",
                "disk://main/in | weaviate://HOST:PORT/COLLECTION, or memory://STORE/LIST"
            },
            quoteCharacter = '"')
    void aMisuseIsRefusedInItsOwnWords(String arguments, String reason) {
        String line = "run|SELECT n FROM t|"
                + arguments.replace("IN", IN).replace("OUT", OUT).replace(' ', '|');
        Result result = command(line.split("\\|", -1));
        assertThat(result.err).contains(reason);
        assertThat(result.exit).isEqualTo(2);
        assertThat(MemoryConnector.LISTS).containsOnlyKeys(IN);
    }

    @Test
    void aServerKeepsItsConnectionsAndDescribesItToTheConsole() throws IOException {
        ServerSettings settings = ServerSettings.local(folder.resolve("data"), folder, "secret");
        String token = "--token-file=" + Files.writeString(folder.resolve("token"), "secret");
        try (MillraceServer server = MillraceServer.start(settings)) {
            String url = "http://127.0.0.1:" + server.port();
            assertThat(fetch(url + "/millrace.schema.json"))
                    .contains("\"first\": {\"type\": \"integer\"", "\"sign\": {");
            assertThat(fetch(url + "/connection-kinds.json"))
                    .contains("{\"kind\":\"store\",\"isOther\":true,\"title\":\"Memory\"");
            succeeds("connections", "--server", url, token, "add", "here", "memory://main");
        }
        try (MillraceServer server = MillraceServer.start(settings)) {
            String url = "http://127.0.0.1:" + server.port();
            assertThat(succeeds("connections", "--server", url, token)).containsPattern("here +store +main");
            assertThat(succeeds("connections", "--server", url, token, "check", "here"))
                    .contains("healthy", "lists: [in]");
            assertThat(succeeds("validate", "--server", url, token, write(FILE)))
                    .contains("'opposites' is valid");
            assertThat(command("validate", "--server", url, token, write(FILE.replace("/dev/memory/here/lists/in", IN)))
                            .err)
                    .contains("a server reaches a list through a named connection");
        }
    }

    private String write(String file) throws IOException {
        return Files.writeString(folder.resolve("p.millrace.json"), file).toString();
    }

    private static String fetch(String url) throws IOException {
        try (InputStream in = URI.create(url).toURL().openStream()) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    private static String succeeds(String... args) {
        Result result = command(args);
        assertThat(result.exit).as(result.err).isZero();
        return result.out;
    }

    private static Result command(String... args) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        Terminal terminal = new Terminal(
                InputStream.nullInputStream(),
                out,
                new PrintStream(err, true, StandardCharsets.UTF_8),
                false,
                false,
                false);
        int exit = Main.run(terminal, args);
        return new Result(exit, out.toString(StandardCharsets.UTF_8), err.toString(StandardCharsets.UTF_8));
    }
}
