package io.millrace.connectors.weaviate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.connectors.api.ConnectionType;
import io.millrace.connectors.api.Endpoint;
import io.millrace.connectors.weaviate.internal.CollectionAddresses;
import io.millrace.connectors.weaviate.internal.CollectionStore;
import io.millrace.connectors.weaviate.internal.WeaviateConnector;
import io.millrace.engine.Changes;
import io.millrace.engine.ClientSettings;
import io.millrace.engine.Destination;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.JournalOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.row.Field;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.testservers.HttpFront;
import io.millrace.testservers.Servers;
import io.millrace.testservers.WeaviateStandIn;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WeaviateOutputTest {
    static final Schema N = Schema.builder().int64("n").build();
    static final Schema PAIR = Schema.builder().string("k").int64("v").build();
    static final Schema CHANGES = Changes.tableOf(PAIR);

    private static final Schema EMBEDDED =
            Schema.builder().string("k").json("embedding").build();

    private WeaviateStandIn server;
    private WeaviateOutput output;

    @TempDir
    Path folder;

    @BeforeEach
    void startServer() throws Exception {
        server = WeaviateStandIn.start();
        output = WeaviateOutput.of(server.address("docs"));
    }

    @AfterEach
    void stopServer() {
        server.close();
    }

    @Test
    void aMissingCollectionIsMadeWithAPropertyForEveryType() {
        Schema every = Schema.builder()
                .string("ID")
                .bool("Ok")
                .int64("id_n")
                .float64("real")
                .decimal("price", 12, 2)
                .timestamp("at")
                .bytes("raw")
                .json("doc")
                .json("embedding")
                .build();
        write(
                output.key("id").vectorField("embedding"),
                every,
                "abc",
                true,
                1L << 53,
                0.1,
                new BigDecimal("101.75"),
                Instant.parse("1965-03-03T14:30:00.123456789Z"),
                new byte[] {0, -1},
                "{\"a\": [1]}",
                "[1, 0.5e-1]",
                "other",
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null);

        assertThat(server.definition("Docs").findValues("dataType").toString().replaceAll("[\\[\\]\"]", ""))
                .isEqualTo("text, boolean, int, number, number, date, blob, text");
        // The MD5 of "abc" in RFC 1321, with the bits of a UUID of version 3.
        JsonNode object = server.objects("Docs").get("90015098-3cd2-3fb0-9696-3f7d28e17f72");
        assertThat(object.path("properties").toString().replace('"', '\''))
                .isEqualTo(
                        "{'iD':'abc','ok':true,'id_n':9007199254740992,'real':0.1,'price':101.75,'at':'1965-03-03T14:30:00.123456789Z','raw':'AP8=',"
                                + "'doc':'{\\'a\\':[1]}'}");
        assertThat(object.path("vector")).hasToString("[1,0.05]");
        assertThat(server.objects("Docs")).hasSize(2);
    }

    @Test
    void aCollectionOfTheUsersOwnKeepsItsTypesAndGetsWhatItLacks() throws Exception {
        create(
                "'properties':[{'name':'tags','dataType':['text[]']},{'name':'bigId','dataType':['text']}],'vectorConfig':{'a':{},'embedding':{}}");
        write(
                output.vectorField("embedding"),
                Schema.builder()
                        .json("tags")
                        .int64("BIGID")
                        .int64("id")
                        .string("embedding")
                        .build(),
                "[\"x\"]",
                Long.MAX_VALUE,
                7,
                "[1]");

        assertThat(server.objects("Docs").values())
                .singleElement()
                .asString()
                .contains(
                        "{\"tags\":[\"x\"],\"bigId\":\"9223372036854775807\",\"id_\":7}",
                        "\"vectors\":{\"embedding\":[1]}");
    }

    @Test
    void whatDoesNotFitIsRefusedAtTheStart() throws Exception {
        assertThatThrownBy(
                        () -> write(output, Schema.builder().int64("count(*)").build()))
                .hasMessageContaining("named 'count(*)'");
        assertThatThrownBy(() ->
                        write(output, Schema.builder().int64("id").int64("id_").build()))
                .hasMessageContaining("for one property");
        assertThatThrownBy(() -> write(output.vectorField("v"), PAIR)).hasMessageContaining("which is a BIGINT");
        assertThatThrownBy(() -> write(output.vectorField("none"), PAIR))
                .hasMessageContaining("can't find the vector field");
        assertThatThrownBy(() -> WeaviateOutput.of(server.address("my-docs")))
                .hasMessageContaining("can't be named 'my-docs'");
        assertThat(server.definition("Docs")).isNull();

        create("'properties':[{'name':'price','dataType':['int']}],'vectorConfig':{'a':{},'b':{}}");
        assertThatThrownBy(
                        () -> write(output, Schema.builder().decimal("price", 2).build()))
                .hasMessageContaining("has 'price' as int");
        assertThatThrownBy(() -> write(output.vectorField("embedding"), EMBEDDED))
                .hasMessageContaining("has the vectors a, b");
        server.drop("Docs");
        create("'multiTenancyConfig':{'enabled':true}");
        assertThatThrownBy(() -> write(output, N)).hasMessageContaining("has tenants");
    }

    @Test
    void aValueThatWouldBeRoundedNamesItsRow() {
        assertThatThrownBy(() -> write(output, N, 1, (1L << 53) + 1))
                .hasMessageContainingAll("at sequence 2", "'9007199254740993' exactly");
        assertThatThrownBy(() -> write(
                        output, Schema.builder().decimal("p", 30, 2).build(), new BigDecimal("1234567890123456.78")))
                .hasMessageContaining("'p' is number");
        assertThatThrownBy(() -> write(output, Schema.builder().float64("r").build(), Double.NaN))
                .hasMessageContaining("'NaN'");
        assertThat(server.objects("Docs")).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"[]", "[1,\"2\"]", "[1e39]", "[[1]]", "7", "[NaN]"})
    void aBadVectorNamesItsRow(String vector) {
        assertThatThrownBy(() -> write(output.vectorField("embedding"), EMBEDDED, "a", "[1]", "b", vector))
                .hasMessageContainingAll("at sequence 2", "no JSON array of one or more finite numbers");
    }

    @Test
    void anObjectsErrorNamesItsRowWhichCanBeSkipped() {
        WeaviateOutput embedded = output.vectorField("embedding");
        assertThatThrownBy(() ->
                        write(embedded, EMBEDDED, journaled(), "a", "[1,2]", "b", "[1,2]", "c", "[1]", "d", "[3,4]"))
                .hasMessageContainingAll(
                        "at sequence 3", "the collection Docs won't take the row", "vector with length 1");

        write(
                embedded,
                EMBEDDED,
                JobOptions.inline().journal(JournalOptions.in(folder).skipOutput("out", 3)));
        assertThat(values("k")).containsExactlyInAnyOrder("a", "b", "d");
    }

    @Test
    void aTableIsMirroredThroughRestartsLostAnswersAndAFullDisk() throws Exception {
        Map<String, Long> table = new HashMap<>();
        SplittableRandom random = new SplittableRandom(1);
        AtomicInteger batches = new AtomicInteger();
        server.setMaxResults(3);
        try (HttpFront front = HttpFront.before("http://" + server.server())) {
            WeaviateOutput mirror =
                    WeaviateOutput.of("weaviate://" + front.server() + "/Docs").key("k");
            for (int run = 0; run < 2; run++) {
                try (Job job = start(mirror, CHANGES, journaled())) {
                    front.answerBy(call -> {
                        HttpFront.Answer answer = front.pass(call);
                        return call.body().contains("\"Docs\"") && batches.incrementAndGet() == 2
                                ? new HttpFront.Answer(0, "")
                                : answer;
                    });
                    server.setReadOnly("Docs", run == 1);
                    change(job, table, random, 300);
                    Servers.await(
                            "it has tried again",
                            () -> job.metrics().step("out").retries() > 0);
                    server.setReadOnly("Docs", false);
                }
                assertThat(server.objects("Docs").values().stream()
                                .collect(Collectors.toMap(
                                        object -> object.at("/properties/k").asText(),
                                        object -> object.at("/properties/v").asLong())))
                        .isEqualTo(table);
            }
        }
    }

    @Test
    void runsKeepEachOthersRowsAndADroppedCollectionIsNoticed() throws Exception {
        write(output, N, 1);
        write(output, N, 2);
        write(output, N, journaled(), 3);
        write(output, N, journaled(), 4);
        assertThat(values("n")).containsExactly("1", "2", "3", "4");

        Job job = start(output, N, journaled());
        server.drop("Docs");
        create("'properties':[]");
        publish(job, N, 5);
        assertThatThrownBy(job::awaitEnd).hasMessageContaining("was deleted, restored or replaced");
        write(output, N, journaled());
        assertThat(values("n")).containsExactly("5");
    }

    @Test
    void aUsersCollectionThatIsMadeAgainIsKnownByItsLastObjects() throws Exception {
        create("'properties':[]");
        write(output, N, journaled(), 1);
        Job job = start(output, N, journaled());
        server.drop("Docs");
        create("'properties':[]");
        publish(job, N, 2);
        assertThatThrownBy(job::awaitEnd).hasMessageContaining("was deleted, restored or replaced");

        List<String> warnings = new ArrayList<>();
        Logger log = Logger.getLogger("io.millrace.engine");
        log.setFilter(record -> !warnings.add(record.getMessage()));
        try {
            write(output, N, journaled(), 3);
            write(output, N, journaled());
        } finally {
            log.setFilter(null);
        }
        assertThat(warnings).singleElement().asString().contains("has no record of that");
        assertThat(values("n")).containsExactly("2", "3");
    }

    @Test
    void aMirrorMayEmptyAUsersCollectionButNotStartOnAFilledOne() throws Exception {
        create("'properties':[]");
        Changes changes = Changes.of(CHANGES).orElseThrow();
        for (int run = 0; run < 3; run++) {
            try (Job job = start(output.key("k"), CHANGES, journaled())) {
                Publisher publisher = job.publisher("in");
                RowWriter row = publisher.row().set(CHANGES.stringField("k"), "a");
                if (run == 1) {
                    changes.delete(row, "a");
                } else {
                    changes.insert(row, "a");
                }
                publisher.publish();
            }
        }

        assertThat(values("k")).containsExactly("a");
        assertThatThrownBy(() -> write(output.key("k"), CHANGES))
                .hasMessageContaining("the collection Docs has rows already");
    }

    @Test
    void whatALateRequestUndoesIsWrittenAgainByItsRunOrTheNext() throws Exception {
        try (HttpFront front = HttpFront.before("http://" + server.server())) {
            AtomicReference<HttpFront.Call> held = new AtomicReference<>();
            front.answerBy(call -> call.body().contains("\"k\":\"a\"") && held.compareAndSet(null, call)
                    ? new HttpFront.Answer(504, "")
                    : front.pass(call));
            WeaviateOutput keyed =
                    WeaviateOutput.of("weaviate://" + front.server() + "/Docs").key("k");
            try (Job job = start(keyed, PAIR, journaled())) {
                for (int v = 1; v <= 2; v++) {
                    publish(job, PAIR, "a", v);
                    awaitValue(v);
                }
                front.pass(held.get());
                awaitValue(2);
            }
            front.pass(held.get());
            assertThat(values("v")).containsExactly("1");
            write(keyed, PAIR, journaled());
            assertThat(values("v")).containsExactly("2");
        }
    }

    @Test
    @Tag("slow")
    void aCloseWaitsForARequestThatTimedOut() throws Exception {
        try (HttpFront front = HttpFront.parallelBefore("http://" + server.server())) {
            AtomicBoolean isHeld = new AtomicBoolean();
            CountDownLatch closes = new CountDownLatch(1);
            CountDownLatch landed = new CountDownLatch(1);
            front.answerBy(call -> {
                if (!call.body().contains("\"k\":\"a\"") || isHeld.getAndSet(true)) {
                    return front.pass(call);
                }
                closes.await();
                HttpFront.Answer answer = front.pass(call);
                landed.countDown();
                return answer;
            });
            WeaviateOutput keyed = WeaviateOutput.of("weaviate://" + front.server() + "/Docs")
                    .key("k")
                    .settings(ClientSettings.of(Map.of("timeoutSeconds", "3")));
            try (Job job = start(keyed, PAIR, JobOptions.inline())) {
                for (int v = 1; v <= 2; v++) {
                    publish(job, PAIR, "a", v);
                    awaitValue(v);
                }
                closes.countDown();
            }
            landed.await();
            assertThat(values("v")).containsExactly("2");
        }
    }

    private void awaitValue(int v) throws Exception {
        Servers.await("it has " + v, () -> values("v").equals(List.of(String.valueOf(v))));
    }

    /** As they do after an entry is skipped that had given rows. */
    @Test
    void outputsWhoseIdsComeAgainOverwriteNothing() throws Exception {
        for (int run = 1; run <= 2; run++) {
            Destination destination = CollectionStore.destination(
                    CollectionAddresses.parse(server.address("Docs")), List.of(), Optional.empty());
            assertThat(destination.connect(N, "writer")).isEqualTo(run == 1 ? null : "position 1");
            destination.write(List.of(N.newRow().set(N.longField("n"), run)), "position " + run);
        }
        assertThat(values("n")).containsExactly("1", "2");
    }

    @Test
    void itLogsInByKey() throws Exception {
        server.requireKey("sesame");
        assertThatThrownBy(() -> write(output, N)).hasMessageContaining("needs a login");
        ClientSettings login = ClientSettings.of(Map.of("apiKey", "sesame"));
        write(output.settings(login), N, 1);

        ConnectionType type = new WeaviateConnector().connectionType().orElseThrow();
        assertThat(type.checkHealth(new Endpoint(server.server(), login), Duration.ofSeconds(30)))
                .startsWith("Weaviate 1.");
        assertThat(type.list(new Endpoint(server.server(), login), Duration.ofSeconds(30)))
                .containsExactly("Docs");
        assertThat(type.allowedSettings())
                .filteredOn(name -> name.endsWith("Key"))
                .hasSize(8)
                .allMatch(ClientSettings::isSecret);
    }

    private void create(String members) throws IOException {
        server.create(("{'class':'Docs'," + members + "}").replace('\'', '"'));
    }

    private List<String> values(String property) {
        return server.objects("Docs").values().stream()
                .map(object -> object.path("properties").path(property).asText())
                .toList();
    }

    private JobOptions journaled() {
        return JobOptions.inline().journal(folder);
    }

    private static Job start(WeaviateOutput output, Schema schema, JobOptions options) {
        Pipeline pipeline = Pipeline.named("writer");
        pipeline.input("in", schema).to("out", output.sink());
        return pipeline.start(options);
    }

    /** The values of one row after another. */
    private static void write(WeaviateOutput output, Schema schema, Object... values) {
        write(output, schema, JobOptions.staged(), values);
    }

    private static void write(WeaviateOutput output, Schema schema, JobOptions options, Object... values) {
        try (Job job = start(output, schema, options)) {
            publish(job, schema, values);
        }
    }

    private static void publish(Job job, Schema schema, Object... values) {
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
    private static void change(Job job, Map<String, Long> table, SplittableRandom random, int count) {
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
