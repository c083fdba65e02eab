package io.millrace.cli.internal.remote;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.server.internal.MillraceServer;
import io.millrace.server.internal.access.ServerSettings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The verbs against a real server in this JVM. */
class VerbsTest {
    private static final String TOKEN = "a-test-token";
    private static final String ROWS = "{\"symbol\":\"B\",\"size\":700}\n{\"symbol\":\"A\",\"size\":900}\n";

    @TempDir
    static Path work;

    private static MillraceServer server;

    @TempDir
    Path pipelines;

    @BeforeAll
    static void serve(@TempDir Path data) throws IOException {
        Files.writeString(work.resolve("trades.csv"), "symbol,size\nA,100\nB,700\nA,900\n");
        server = MillraceServer.start(ServerSettings.local(data, work, TOKEN));
    }

    @AfterEach
    void deleteJobs() throws IOException {
        json("jobs").findValuesAsText("name").forEach(name -> text("delete", name));
    }

    @AfterAll
    static void stop() throws IOException {
        server.close();
    }

    private Map<String, String> environment() {
        return Map.of("MILLRACE_SERVER", "127.0.0.1:" + server.port(), "MILLRACE_TOKEN", TOKEN, "PASSWORD", "s3cret");
    }

    private Called call(Object... args) {
        return Called.with(environment(), false, "", args);
    }

    /** What a verb that succeeds prints, with no padding. */
    private String text(Object... args) {
        Called called = call(args);
        assertThat(called.exit()).as(called.err()).isZero();
        return called.out().replaceAll(" +", " ");
    }

    private JsonNode json(Object... args) throws IOException {
        return new ObjectMapper()
                .readTree(
                        text(Stream.concat(Stream.of(args), Stream.of("--json")).toArray()));
    }

    private Path pipeline(String file, String name, String pipe) throws IOException {
        Path path = pipelines.resolve(file);
        Files.createDirectories(path.getParent());
        return Files.writeString(path, "{\"name\": \"%s\",\n\"query\": \"%s\"}".formatted(name, pipe));
    }

    private Path pipeline(String name, String pipe) throws IOException {
        return pipeline(name + ".millrace.json", name, pipe);
    }

    @Test
    void aPipelineIsPlannedAppliedWatchedAndDeleted() throws IOException {
        Path big = pipeline("big", "cat trades.csv | grep [.size >= 500]");
        assertThat(text("validate", big, "--schemas"))
                .contains("'big' is valid", " grep: symbol STRING, size NUMBER(38, 9)\n");
        assertThat(text("plan", big)).contains("\nbig create");
        assertThat(json("jobs").get("jobs")).isEmpty();
        assertThat(text("apply", big)).contains("\nbig created");

        assertThat(call("tail", "big")).isEqualTo(new Called(0, ROWS, "millrace: 'big' has finished\n"));
        assertThat(text("tail", "big", "-n", 0)).isEmpty();
        assertThat(text("tail", "big", "grep", "--limit", 1)).isEqualTo(ROWS.substring(0, ROWS.indexOf('\n') + 1));
        Called unwatched = call("tail", "big", "trades");
        assertThat(unwatched.out()).isEmpty();
        assertThat(unwatched.err()).contains("'trades' keeps rows only while it is watched, and the job has ended");
        assertThat(Called.with(environment(), true, "", "tail", "big", "-n", 1, "--no-follow")
                        .out())
                .isEqualTo("symbol  size\n------  ----\nA        900\n");

        assertThat(text("jobs")).contains("\nbig finished 3 2 0 - - - 0 0 0\n");
        assertThat(text("jobs", "big")).contains("\ngrep filter 2 0 0 ", "\ntrades grep ");
        assertThat(json("jobs").at("/jobs/0/rowsIn").numberValue()).isEqualTo(3);
        assertThat(Called.with(environment(), false, "ps", "shell").out())
                .containsSubsequence("On the server", "big", "finished");
        assertThat(text("plan", big)).contains("\nbig no change");

        Called deleted = call("delete", "bgi", "big");
        assertThat(deleted.out()).isEqualTo("big: deleted\n");
        assertThat(deleted.err()).contains("'bgi'");
        assertThat(deleted.exit()).isEqualTo(1);
        assertThat(json("jobs").get("jobs")).isEmpty();
    }

    @Test
    void onlyPruneDeletesAndOnlyForAFolderWithPipelines() throws IOException {
        Path gone = pipeline("z/deep.millrace.json", "deep", "cat trades.csv");
        Path kept = pipeline("A.Millrace.JSON", "a", "cat trades.csv");
        pipeline(".git/old.millrace.json", "old", "cat trades.csv");
        pipeline("._a.millrace.json", "fork", "cat trades.csv");
        pipeline("notes.json", "notes", "cat trades.csv");
        assertThat(json("apply", pipelines, kept).findValuesAsText("name")).containsExactly("a", "deep");

        Files.delete(gone);
        assertThat(text("plan", pipelines)).contains("--prune would delete: deep");
        assertThat(text("plan", kept)).doesNotContain("deep");
        assertThat(text("plan", pipelines, "--prune")).contains("\ndeep delete discarded");
        text("apply", pipelines);
        assertThat(call("apply", kept, "--prune")).matches(ends(2, "needs a folder"));
        assertThat(call("apply", gone.getParent(), "--prune")).matches(ends(2, "holds no pipeline file"));
        assertThat(json("jobs").findValuesAsText("name")).containsExactly("a", "deep");

        assertThat(text("apply", pipelines, "--prune")).contains("\ndeep deleted");
        assertThat(json("jobs").findValuesAsText("name")).containsExactly("a");
    }

    @Test
    void aLossNeedsConsentAndAStalePlanIsShownAnew() throws IOException {
        Path output = Files.writeString(work.resolve("precious.csv"), "keep\nme\n");
        Path file = pipeline("copy", "cat trades.csv | cut .symbol > precious.csv");
        String id = json("plan", file).get("planId").asText();
        assertThat(text("plan", file))
                .contains("losses:\n copy: " + output, "apply with --plan " + id + " --allow-loss");

        assertThat(call("apply", file)).matches(ends(2, "nothing was changed")).matches(ends(2, "  copy: " + output));
        pipeline("copy", "cat trades.csv | cut .size > precious.csv");
        Called stale = call("apply", file, "--plan", id, "--allow-loss");

        assertThat(stale).matches(ends(2, "the plan is no longer the one that was shown"));
        assertThat(stale.out()).contains("create", "losses:").doesNotContain("created");
        assertThat(output).hasContent("keep\nme\n");
        assertThat(text(
                        "apply",
                        file,
                        "--plan",
                        json("plan", file).get("planId").asText(),
                        "--allow-loss"))
                .contains("copy created");
        text("tail", "copy");
        assertThat(output).hasContent("size\n100\n700\n900\n");
    }

    @Test
    void everyProblemHasItsPlaceAndNothingChanges() throws IOException {
        pipeline("fine", "cat trades.csv");
        Path wrong = pipeline("wrong", "cat trades.csv | cut .sise");
        Path broken = Files.writeString(pipelines.resolve("broken.millrace.json"), "{\"name\": ");
        for (String verb : List.of("validate", "plan", "apply")) {
            Called called = call(verb, pipelines);
            assertThat(called.err())
                    .contains(
                            broken + ":1:",
                            wrong + ":2:32: error: node 'cut': ",
                            "cut .sise\"}\n" + " ".repeat(2 + 31) + "^");
            assertThat(called.exit()).isEqualTo(2);
        }
        assertThat(new ObjectMapper()
                        .readTree(call("apply", wrong, "--json").out())
                        .at("/problems/0/line")
                        .intValue())
                .isEqualTo(2);
        assertThat(json("jobs").get("jobs")).isEmpty();
    }

    @Test
    void filesThatCannotBeSentAreRefusedByName() throws IOException {
        assertThat(call("apply", work.resolve("none.millrace.json")))
                .matches(ends(2, "none.millrace.json: there is no such file"));
        assertThat(call("apply", Files.writeString(work.resolve("wide.json"), "{}", StandardCharsets.UTF_16)))
                .matches(ends(2, "not UTF-8"));
        assertThat(call("apply", Files.writeString(work.resolve("long.json"), " ".repeat((1 << 20) + 1))))
                .matches(ends(2, "long.json is over the limit"));
        for (int i = 0; i < 9; i++) {
            Files.writeString(pipelines.resolve(i + ".millrace.json"), " ".repeat(1_000_000));
        }
        assertThat(call("apply", pipelines)).matches(ends(2, "fewer files"));
    }

    @Test
    void withNoServerValidateChecksHere() throws IOException {
        String source = "cat '" + work.resolve("trades.csv") + "'";
        Called valid = Called.with(Map.of(), false, "", "validate", pipeline("fine", source));
        assertThat(valid.out()).contains("'fine' is valid");
        assertThat(valid).matches(ends(0, "checked here"));
        assertThat(Called.with(Map.of(), false, "", "validate", pipeline("wrong", source + " | cut .sise")))
                .matches(ends(2, "error: node 'cut'"));
    }

    @Test
    void aViewKeepsItsStateOverStopAndStart() throws IOException {
        text("apply", Files.writeString(pipelines.resolve("counts.millrace.json"), """
                {"name": "counts", "graph": {
                  "nodes": [{"id": "in", "source": {"path": "trades.csv", "follow": true}},
                            {"id": "bySymbol", "materializedView": {"groupByField": "symbol", "aggregationType": "count"}}],
                  "edges": [{"from": "in", "to": "bySymbol"}]}}"""));
        assertThat(text("tail", "counts", "--limit", 3)).hasLineCount(3);
        assertThat(text("get", "bySymbol", "A")).isEqualTo("{\"symbol\":\"A\",\"count\":2}\n");
        assertThat(call("get", "bySymbol", "Z")).matches(ends(1, "has no such key"));
        assertThat(call("get", "bySymbol", "--limit", 1)).matches(ends(0, "raise --limit"));
        assertThat(text("stop", "counts")).isEqualTo("counts: stopped\n");
        assertThat(json("start", "counts").at("/jobs/0/state").asText()).isEqualTo("RUNNING");
        assertThat(text("get", "counts/bySymbol").lines())
                .containsExactlyInAnyOrder("{\"symbol\":\"A\",\"count\":2}", "{\"symbol\":\"B\",\"count\":1}");
    }

    @Test
    void aFailedJobEndsTailAndStartsPastItsRow() throws IOException {
        Files.writeString(work.resolve("texts.jsonl"), "{\"n\":\"1\"}\n");
        text(
                "apply",
                pipeline("cast", "cat texts.jsonl --follow | sql 'SELECT CAST(n AS BIGINT) AS n FROM t' | head 2"));
        Files.writeString(
                work.resolve("texts.jsonl"), "{\"n\":\"\\u001b[2Jx\"}\n{\"n\":\"3\"}\n", StandardOpenOption.APPEND);
        Called failed = call("tail", "cast");
        assertThat(failed).matches(ends(1, "'cast' failed"));
        assertThat(failed.err() + text("jobs") + text("jobs", "cast"))
                .contains("last error")
                .doesNotContain("\u001b");
        Matcher sequence = Pattern.compile("sequence (\\d+)").matcher(failed.err());
        assertThat(sequence.find()).as(failed.err()).isTrue();
        text("start", "cast", "--skip", sequence.group(1));
        assertThat(text("tail", "cast")).endsWith("{\"n\":3}\n");
    }

    @Test
    void connectionsKeepTheirSecrets() throws IOException {
        int closed;
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            closed = socket.getLocalPort();
        }
        String database = "jdbc:postgresql://127.0.0.1:" + closed + "/risk";
        text(
                "connections",
                "add",
                "risk",
                database,
                "--config",
                Files.writeString(work.resolve("db.properties"), "user=ann\npassword=${PASSWORD}\n"));
        assertThat(call("connections", "add", "search", "https://127.0.0.1:" + closed)
                        .err())
                .contains("elasticsearch://HOST:PORT");
        assertThat(json("connections", "add", "prod", "kafka://127.0.0.1:" + closed)
                        .get("kind")
                        .asText())
                .isEqualTo("KAFKA");
        assertThat(text("connections"))
                .contains("\nrisk database " + database + " saved password=[hidden], user=ann\n");
        assertThat(json("connections").toString())
                .contains("\"settings\":{\"user\":\"ann\"}")
                .doesNotContain("s3cret");
        Called checked = call("connections", "check", "risk");
        assertThat(checked.out()).startsWith("risk: not healthy");
        assertThat(checked.exit()).isEqualTo(1);
        assertThat(text("connections", "delete", "risk")).isEqualTo("risk: deleted\n");
        assertThat(call("connections", "check", "risk")).matches(ends(1, "'risk'"));
    }

    static Predicate<Called> ends(int exit, String words) {
        return called -> called.exit() == exit && called.err().contains(words);
    }
}
