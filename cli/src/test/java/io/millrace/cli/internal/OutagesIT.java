package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.millrace.testservers.Broker;
import io.millrace.testservers.Database;
import io.millrace.testservers.Servers;
import io.millrace.testservers.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Two jobs read one topic, into a topic and into a table, while they, the broker and the database are killed with no warning.
 * {@code -Dmillrace.outages} sets how often.
 */
@Tag("slow")
class OutagesIT {
    private static final int ROUNDS = Integer.getInteger("millrace.outages", 1);
    private static final int BURST = 4000;
    private static final String QUERY =
            "SELECT card, window_start() AS start, count(*) AS n, sum(amount) AS total FROM payments GROUP BY card, TumblingWindow('1s') WITH (TIMESTAMP='ts', TIMEUNIT='ms')";

    @TempDir
    Path folder;

    private final Random random = new Random(7);
    private final Map<List<String>, long[]> expected = new HashMap<>();
    private final List<Process> jobs = new ArrayList<>();
    private Broker broker;
    private Topics topics;
    private Database database;
    private int sent;
    private int garbled;

    @Test
    @Timeout(value = 2, unit = TimeUnit.HOURS)
    void theOutputsAreThoseOfARunThatNothingDisturbed() throws Exception {
        assumeTrue(Database.isInstalled(), Database.MISSING);
        try (Broker ownBroker = Broker.start();
                Topics ownTopics = ownBroker.topics();
                Database ownDatabase = Database.start()) {
            broker = ownBroker;
            topics = ownTopics;
            database = ownDatabase;
            topics.create("payments", 3);
            topics.create("totals", 2);
            Files.writeString(folder.resolve("db.properties"), "user=" + Database.USER + "\npassword=${DB_PASSWORD}");
            Files.writeString(folder.resolve("kafka.properties"), "compression.type=zstd");
            try {
                disturb();
                for (Process job : jobs) {
                    assertThat(job.waitFor()).as(this::logs).isZero();
                }
            } finally {
                jobs.forEach(job -> job.destroyForcibly().onExit().join());
            }
            check();
        }
    }

    private void disturb() throws Exception {
        sendBurst();
        startJobs("");
        for (int round = 0; round < ROUNDS; round++) {
            awaitProgress();
            killJobs();
            startJobs("");
            awaitProgress();
            database.restart();
            awaitProgress();
            broker.restart();
            awaitProgress();
        }
        killJobs();
        startJobs("?stop=end");
    }

    private void check() throws Exception {
        List<String> json = expected.entrySet().stream()
                .map(window -> String.format(
                        "{\"card\":\"%s\",\"start\":\"%s\",\"n\":%s,\"total\":%s}",
                        window.getKey().get(0), window.getKey().get(1), window.getValue()[0], window.getValue()[1]))
                .sorted()
                .toList();
        Ran undisturbed = Ran.command("run", QUERY, address("payments?stop=end"), "--on-error", "drop");
        assertThat(undisturbed.out().lines().sorted().toList()).isEqualTo(json);
        Servers.await("the last commit shows", () -> topics.lines("totals").size() >= json.size());
        assertThat(topics.lines("totals").stream()
                        .map(line -> line.substring(line.indexOf(' ') + 1))
                        .sorted()
                        .toList())
                .isEqualTo(json);
        assertThat(topics.lines("bad")).hasSize(garbled).doesNotHaveDuplicates();
        assertThat(database
                        .lines("SELECT format('{\"card\":\"%s\",\"start\":\"%s\",\"n\":%s,\"total\":%s}', card, "
                                + "to_char(start, 'YYYY-MM-DD\"T\"HH24:MI:SS\"Z\"'), n, total) FROM totals")
                        .stream()
                        .sorted()
                        .toList())
                .isEqualTo(json);
        for (String name : List.of("topic", "table")) {
            assertThat(Ran.command("replay", folder.resolve(name), "--verify").err())
                    .endsWith("rows match the live run\n");
        }
        assertThat(logs()).contains("tries again", "0 late").doesNotContain("sesame");
    }

    /** Sends more, and returns while the jobs are in the middle of it. */
    private void awaitProgress() throws Exception {
        int wanted = expected.size() + 1;
        sendBurst();
        Servers.await("both outputs have grown", () -> {
            assertThat(jobs).as(this::logs).allMatch(Process::isAlive);
            return topics.lines("totals").size() >= wanted
                    && database.lines("SELECT to_regclass('totals') IS NULL").contains("f")
                    && Integer.parseInt(database.lines("SELECT count(*) FROM totals")
                                    .get(0))
                            >= wanted;
        });
    }

    private void sendBurst() throws Exception {
        List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
        for (int i = 0; i < BURST; i++) {
            long timeMs = 10L * sent++;
            String card = "card-" + random.nextInt(20);
            int amount = random.nextInt(1000);
            String value = "{\"ts\":" + timeMs + ",\"card\":\"" + card + "\",\"amount\":" + amount + "}";
            if (sent % 501 == 0) {
                value = "garbled " + garbled++;
            } else {
                long[] window = expected.computeIfAbsent(
                        List.of(card, Instant.ofEpochSecond(timeMs / 1000).toString()), key -> new long[2]);
                window[0]++;
                window[1] += amount;
            }
            records.add(new ProducerRecord<>("payments", sent % 3, null, Topics.bytes(value)));
        }
        topics.send(records);
    }

    private void killJobs() {
        jobs.forEach(job -> job.destroyForcibly().onExit().join());
        jobs.clear();
    }

    private void startJobs(String parameters) throws IOException {
        start(
                "topic",
                parameters,
                "--output",
                address("totals"),
                "--key",
                "card",
                "--dead-letter",
                address("bad"),
                "--kafka-config",
                "kafka.properties");
        start(
                "table",
                parameters,
                "--output",
                database.url(),
                "--output-table",
                "totals",
                "--jdbc-config",
                "db.properties",
                "--on-error",
                "drop");
    }

    private void start(String name, String parameters, String... output) throws IOException {
        ProcessBuilder job = new ProcessBuilder(Stream.concat(
                        Stream.of(
                                Path.of(System.getProperty("java.home"), "bin", "java")
                                        .toString(),
                                "-XX:TieredStopAtLevel=1",
                                "-jar",
                                System.getProperty("millrace.jar"),
                                "run",
                                QUERY,
                                "--input=payments=" + address("payments" + parameters),
                                "--journal=" + name,
                                "--checkpoint-every=" + (50 + random.nextInt(3000)) + "ms",
                                "--partitions=" + (1 + random.nextInt(2)),
                                "--rate=2500"),
                        Stream.of(output))
                .toList());
        job.environment().put("DB_PASSWORD", Database.PASSWORD);
        jobs.add(job.directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(
                        ProcessBuilder.Redirect.appendTo(folder.resolve("log").toFile()))
                .start());
    }

    private String address(String topic) {
        return "kafka://" + broker.address() + "/" + topic;
    }

    private String logs() {
        try {
            return Files.readString(folder.resolve("log"));
        } catch (IOException e) {
            return e.toString();
        }
    }
}
