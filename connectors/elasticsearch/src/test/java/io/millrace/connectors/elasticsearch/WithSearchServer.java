package io.millrace.connectors.elasticsearch;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.engine.Changes;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.row.Field;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.testservers.HttpFront;
import io.millrace.testservers.SearchServer;
import io.millrace.testservers.Servers;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.io.TempDir;

/** Gives the test classes of a JVM one OpenSearch, and each test an index name of its own. */
@Tag("slow")
@ExtendWith(WithSearchServer.Starter.class)
abstract class WithSearchServer {
    static final Schema N = Schema.builder().int64("n").build();
    static final Schema PAIR = Schema.builder().string("k").int64("v").build();
    static final Schema CHANGES = Changes.tableOf(PAIR);

    private static final List<Logger> LOGS =
            List.of(Logger.getLogger("io.millrace.engine"), Logger.getLogger("io.millrace.connectors.elasticsearch"));

    static SearchServer server;
    private static int indexes;

    final String index = "t" + ++indexes;
    final List<String> warnings = new CopyOnWriteArrayList<>();

    @TempDir
    Path folder;

    /** The root's store closes the server after the last test. */
    static final class Starter implements BeforeAllCallback {
        @Override
        public void beforeAll(ExtensionContext context) throws Exception {
            assumeTrue(SearchServer.isInstalled(), SearchServer.MISSING);
            if (server == null) {
                server = SearchServer.start("http.max_content_length: 1mb", "indexing_pressure.memory.limit: 600kb");
                context.getRoot().getStore(ExtensionContext.Namespace.GLOBAL).put(SearchServer.class, server);
            }
        }
    }

    @BeforeEach
    void collectWarnings() {
        LOGS.forEach(log -> log.setFilter(record -> !warnings.add(record.getMessage())));
    }

    @AfterEach
    void stopCollecting() {
        LOGS.forEach(log -> log.setFilter(null));
    }

    ElasticsearchOutput output() {
        return ElasticsearchOutput.of(server.address(index));
    }

    ElasticsearchOutput through(HttpFront front) {
        return ElasticsearchOutput.of("elasticsearch://" + front.server() + "/" + index);
    }

    JobOptions journaled() {
        return JobOptions.inline().journal(folder.resolve("journal"));
    }

    /** The body has apostrophes for quotes. */
    static JsonNode call(String method, String path, String body) throws Exception {
        return server.call(method, path, body.replace('\'', '"'));
    }

    List<String> sources() throws Exception {
        return server.documents(index).values().stream()
                .map(source -> source.toString().replace('"', '\''))
                .toList();
    }

    List<Long> numbers() throws Exception {
        return server.documents(index).values().stream()
                .map(source -> source.path("n").asLong())
                .sorted()
                .toList();
    }

    Map<String, Long> pairs() throws Exception {
        return server.documents(index).entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, each -> each.getValue().path("v").asLong()));
    }

    static void awaitRetry(Job job) throws Exception {
        long before = job.metrics().step("out").retries();
        Servers.await("it has tried again", () -> job.metrics().step("out").retries() > before);
    }

    static Job start(ElasticsearchOutput output, Schema schema, JobOptions options) {
        Pipeline pipeline = Pipeline.named("writer");
        pipeline.input("in", schema).to("out", output.sink());
        return pipeline.start(options);
    }

    /** The values of one row after another. */
    static void write(ElasticsearchOutput output, Schema schema, Object... values) {
        write(output, schema, JobOptions.staged(), values);
    }

    static void write(ElasticsearchOutput output, Schema schema, JobOptions options, Object... values) {
        try (Job job = start(output, schema, options)) {
            publish(job, schema, values);
        }
    }

    static void publish(Job job, Schema schema, Object... values) {
        Publisher publisher = job.publisher("in");
        for (int at = 0; at < values.length; ) {
            RowWriter row = publisher.row();
            for (Field field : schema.fields()) {
                row.setValue(field, values[at++]);
            }
            publisher.publish();
        }
    }

    /** Publishes random changes of a table of {@code k} and {@code v}, and applies them to the map. */
    static void change(Job job, Map<String, Long> table, SplittableRandom random, int count) {
        Publisher publisher = job.publisher("in");
        Changes changes = Changes.of(CHANGES).orElseThrow();
        for (int i = 0; i < count; i++) {
            String key = "k" + random.nextInt(60);
            if (random.nextInt(3) == 0) {
                changes.delete(publisher.row(), key);
                table.remove(key);
            } else {
                long value = random.nextLong(1_000_000);
                changes.update(
                        publisher.row().set(CHANGES.stringField("k"), key).set(CHANGES.longField("v"), value), key);
                table.put(key, value);
            }
            publisher.publish();
        }
    }
}
