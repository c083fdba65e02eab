package io.millrace.server.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.millrace.connectors.files.FileFormat;
import io.millrace.connectors.files.FileSinks;
import io.millrace.connectors.files.WriteOptions;
import io.millrace.connectors.jdbc.JdbcOutput;
import io.millrace.connectors.kafka.KafkaInput;
import io.millrace.connectors.kafka.KafkaOutput;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Replay;
import io.millrace.engine.RowStream;
import io.millrace.engine.UpdateOptions;
import io.millrace.operators.Aggregates;
import io.millrace.row.Schema;
import io.millrace.testservers.Broker;
import io.millrace.testservers.Database;
import io.millrace.testservers.Servers;
import io.millrace.testservers.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@link Job#update} of a job that reads a topic, and writes a topic, a table and a file, while messages keep coming. */
@Tag("slow")
class LiveUpdateOnServersTest {
    private static final Schema PAYMENT =
            Schema.builder().string("card").int64("id").build();
    private static final Schema RESULT =
            Schema.builder().int64("id").int64("total").int64("rule").build();

    private static Broker broker;
    private static Database database;
    private static Topics topics;

    @TempDir
    Path folder;

    @BeforeAll
    static void startServers() throws Exception {
        assumeTrue(Database.isInstalled(), Database.MISSING);
        broker = Broker.start();
        database = Database.start();
        topics = broker.topics();
    }

    @AfterAll
    static void stopServers() throws Exception {
        try (Broker first = broker;
                Database second = database;
                Topics third = topics) {
            // Each is closed, whichever has started.
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"inline", "staged"})
    void eachOutputGetsEachRowOnceThroughUpdatesAnOutageAndARestart(String name) throws Exception {
        topics.create(name + "-in", 1);
        topics.create(name + "-out", 1);
        database.execute("CREATE TABLE " + name + " (place serial, id bigint, total bigint, rule bigint)");
        JobOptions options =
                (name.equals("inline") ? JobOptions.inline() : JobOptions.staged()).journal(folder.resolve("journal"));
        UpdateOptions keeping =
                UpdateOptions.defaults().keep("in").keep("topic").keep("table").keep("file");
        AtomicBoolean isOver = new AtomicBoolean();
        CompletableFuture<Long> sent =
                CompletableFuture.supplyAsync(() -> send(name + "-in", isOver), task -> new Thread(task).start());
        try (Job job = pipeline(name, 0).start(options)) {
            awaitMoreRows(job);
            job.update(pipeline(name, 1), keeping);
            awaitMoreRows(job);

            database.kill();
            Servers.await(
                    "the job has met the outage",
                    () -> job.metrics().step("table").retries() > 0);
            CompletableFuture<Long> update = CompletableFuture.supplyAsync(
                    () -> {
                        try {
                            return job.update(pipeline(name, 2), keeping);
                        } catch (IOException | InterruptedException e) {
                            throw new AssertionError(e);
                        }
                    },
                    task -> new Thread(task).start());
            awaitMoreRows(job);
            assertThat(update).as("the old version's rows are not yet safe").isNotDone();
            database.restart();
            update.join();
            awaitMoreRows(job);
        } finally {
            isOver.set(true);
        }
        long rows = sent.join();
        try (Job job = pipeline(name, 2).start(options)) {
            Servers.await("all is read", () -> job.metrics().input("in").read() == rows);
        }

        List<String> inTable =
                database.lines("SELECT id || ',' || total || ',' || rule FROM " + name + " ORDER BY place");
        assertThat(inTable.stream().map(line -> line.substring(0, line.lastIndexOf(','))))
                .isEqualTo(LongStream.rangeClosed(1, rows)
                        .mapToObj(id -> id + "," + id * (id + 1) / 2)
                        .toList());
        List<String> rules = inTable.stream()
                .map(line -> line.substring(line.lastIndexOf(',') + 1))
                .toList();
        assertThat(rules).isSorted().containsOnly("0", "1", "2");
        assertThat(topics.lines(name + "-out").stream().map(line -> line.replaceAll("[^0-9,]", "")))
                .isEqualTo(inTable);
        assertThat(Files.readAllLines(folder.resolve("out.csv")).stream().skip(1))
                .isEqualTo(inTable);
        assertThat(Replay.of(folder.resolve("journal")).verify(pipeline(name, 0), pipeline(name, 1), pipeline(name, 2)))
                .satisfies(result -> {
                    assertThat(result.difference()).isEmpty();
                    assertThat(result.rows() - result.uncheckedRows()).isEqualTo(3 * rows);
                });
    }

    private Pipeline pipeline(String name, int rule) throws IOException {
        Pipeline pipeline = Pipeline.named(name).version("rule " + rule);
        RowStream totals = pipeline.input(
                        "in",
                        KafkaInput.of(broker.address(), name + "-in")
                                .schema(PAYMENT)
                                .open())
                .keyBy("card")
                .partitions(1 + rule)
                .aggregate(Aggregates.max("id").as("last"), Aggregates.sum("id").as("total"));
        Schema given = totals.schema();
        RowStream results = totals.map(
                RESULT,
                (row, out) -> out.set(RESULT.longField("id"), row.get(given.longField("last")))
                        .set(RESULT.longField("total"), row.get(given.longField("total")))
                        .set(RESULT.longField("rule"), rule));
        results.to("topic", KafkaOutput.of(broker.address(), name + "-out").sink());
        results.to(
                "table",
                JdbcOutput.of(
                                database.url() + "?user=" + Database.USER + "&password="
                                        + Database.PASSWORD.replace("&", "%26"),
                                name)
                        .sink());
        results.to("file", FileSinks.to(folder.resolve("out.csv"), FileFormat.CSV, WriteOptions.defaults()));
        return pipeline;
    }

    private static long send(String topic, AtomicBoolean isOver) {
        long id = 0;
        try {
            while (!isOver.get()) {
                topics.send(topic, 0, "{\"card\":\"a\",\"id\":" + ++id + "}");
            }
        } catch (ExecutionException | InterruptedException e) {
            throw new AssertionError(e);
        }
        return id;
    }

    private static void awaitMoreRows(Job job) throws Exception {
        long read = job.metrics().input("in").read();
        Servers.await("rows flow", () -> job.metrics().input("in").read() > read + 5);
    }
}
