package io.millrace.cli.internal;

import static io.millrace.testservers.Servers.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The server as a process of its own. */
class ServeIT {
    private static final int ROWS = 40_000;
    private static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();
    private static final Pattern LISTENING = Pattern.compile("listening on http://(127\\.0\\.0\\.1:\\d+)\n");

    @TempDir
    Path folder;

    private Process server;
    private String address;

    @AfterEach
    void endServer() throws InterruptedException {
        server.destroyForcibly().waitFor();
    }

    @Test
    void aServerThatIsKilledMidStreamComesBackWithExactTotals() throws Exception {
        Random random = new Random(5);
        StringBuilder input = new StringBuilder("card,amount\n");
        StringBuilder expected = new StringBuilder("card,total\n");
        Map<String, Long> totals = new TreeMap<>();
        for (int i = 0; i < ROWS; i++) {
            String card = "c" + random.nextInt(50);
            long amount = random.nextInt(1000);
            input.append(card + "," + amount + "\n");
            expected.append(card + "," + totals.merge(card, amount, Long::sum) + "\n");
        }
        Files.writeString(folder.resolve("payments.csv"), input);
        Path file = Files.writeString(folder.resolve("totals.millrace.json"), """
                {"name": "totals", "graph": {
                  "nodes": [{"id": "in", "source": {"path": "payments.csv", "rate": 8000}},
                    {"id": "sum", "aggregate": {"by": ["card"], "aggregates": ["sum(amount) AS total"]}},
                    {"id": "cards", "materializedView": {"groupByField": "card"}},
                    {"id": "out", "sink": {"path": "totals.csv"}}],
                  "edges": [{"from": "in", "to": "sum"}, {"from": "sum", "to": "cards"}, {"from": "sum", "to": "out"}]}}
                """);
        Path output = folder.resolve("totals.csv");
        start();
        assertThat(Files.getPosixFilePermissions(folder.resolve("data/token")))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
        assertThat(call("apply", file).exit()).isZero();

        for (int part = 1; part <= 3; part++) {
            long bytes = expected.length() * part / 5L;
            await("the output has " + bytes + " bytes", () -> Files.size(output) >= bytes);
            // The last stop is a clean one.
            (part < 3 ? server.destroyForcibly() : destroyed()).waitFor();
            assertThat(Files.size(output)).as("it was stopped mid-stream").isLessThan(expected.length());
            start();
        }

        await("the job has finished", () -> call("jobs", "--json").out().contains("FINISHED"));
        assertThat(Files.readString(output)).isEqualTo(expected.toString());
        assertThat(call("get", "cards").out().lines())
                .containsExactlyElementsOf(totals.entrySet().stream()
                        .map(total -> "{\"card\":\"" + total.getKey() + "\",\"total\":" + total.getValue() + "}")
                        .toList());
        assertThat(Ran.command("replay", folder.resolve("data/pipelines/totals/journal-1"), "--verify")
                        .err())
                .contains(2 * ROWS + " rows match");
    }

    private Process destroyed() {
        server.destroy();
        return server;
    }

    private void start() throws Exception {
        Path log = folder.resolve("server.log");
        ProcessBuilder command = new ProcessBuilder(
                        JAVA,
                        "-XX:TieredStopAtLevel=1",
                        "-jar",
                        System.getProperty("millrace.jar"),
                        "serve",
                        "--data",
                        "data",
                        "--port",
                        "0",
                        "--checkpoint-every",
                        "300ms")
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        command.environment().remove("MILLRACE_TOKEN");
        server = command.start();
        await(
                "the server listens",
                () -> !server.isAlive()
                        || LISTENING.matcher(Files.readString(log)).find());
        address = LISTENING
                .matcher(Files.readString(log))
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
        assertThat(Files.readString(log))
                .doesNotContain(Files.readString(folder.resolve("data/token")).strip());
    }

    private Ran call(Object... arguments) {
        return Ran.command(Stream.concat(
                        Stream.of(arguments),
                        Stream.of("--server", address, "--token-file", folder.resolve("data/token")))
                .toArray());
    }
}
