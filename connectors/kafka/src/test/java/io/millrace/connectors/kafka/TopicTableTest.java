package io.millrace.connectors.kafka;

import static io.millrace.testservers.Topics.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.connectors.kafka.internal.DeclaredColumns;
import io.millrace.connectors.kafka.internal.TopicSource;
import io.millrace.connectors.kafka.internal.TopicUse;
import io.millrace.connectors.kafka.internal.client.ReadPlan;
import io.millrace.connectors.kafka.internal.client.TopicAddress;
import io.millrace.engine.Changes;
import io.millrace.engine.ClientSettings;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.engine.RowStream;
import io.millrace.engine.Sink;
import io.millrace.engine.Source;
import io.millrace.row.FieldType;
import io.millrace.row.LongField;
import io.millrace.row.MaskKey;
import io.millrace.row.Schema;
import io.millrace.testservers.Broker;
import io.millrace.testservers.Servers;
import io.millrace.testservers.Topics;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(SharedBroker.class)
class TopicTableTest {
    private static final Schema ROW = Schema.builder().string("id").int64("n").build();

    private Broker broker;
    private Topics topics;
    private String topic;
    private KafkaInput input;

    @BeforeEach
    void nameTopic(Broker shared, Topics itsTopics, TestInfo test) {
        broker = shared;
        topics = itsTopics;
        topic = test.getTestMethod().orElseThrow().getName();
        input = KafkaInput.of(broker.address(), topic).schema(ROW).stopAtEnd();
    }

    @Test
    void itEndsAsAMapWouldWhereverAKeysMessagesLie() throws Exception {
        topics.create(topic, 4);
        Random random = new Random(1);
        Map<String, String> expected = new HashMap<>();
        List<ProducerRecord<byte[], byte[]>> messages = new ArrayList<>();
        for (int n = 0; n < 5000; n++) {
            String id = "k" + random.nextInt(300);
            boolean deletes = random.nextInt(4) == 0;
            // The last partition stays empty.
            messages.add(message(random.nextInt(3), n, id, deletes ? null : json(id, n)));
            expected.put(id, deletes ? null : id + "|" + n);
        }
        expected.values().removeIf(row -> row == null);
        topics.send(messages);

        ClientSettings smallFetches =
                ClientSettings.of(Map.of("max.partition.fetch.bytes", "1", "max.poll.records", "70"));
        assertThat(loaded(input.settings(smallFetches))).containsExactlyInAnyOrderElementsOf(expected.values());
        assertThat(loaded(input.changes(KafkaChanges.UPSERT))).containsExactlyInAnyOrderElementsOf(expected.values());
    }

    @Test
    void itIsTheSameBeforeAndAfterCompaction() throws Exception {
        topics.create(
                topic, 1, Map.of("cleanup.policy", "compact", "segment.ms", "1000", "min.cleanable.dirty.ratio", "0"));
        topics.send(List.of(
                message(0, 1, "a", json("a", 1)),
                message(0, 2, "b", json("b", 2)),
                message(0, 3, "a", null),
                message(0, 4, "a", json("a", 4)),
                message(0, 5, "b", null)));
        assertThat(loaded(input)).containsExactly("a|4");

        // Its time rolls the segment, which the cleaner may then take.
        topics.send(List.of(message(0, 5000, "c", json("c", 6))));
        Servers.await("the log is compacted", () -> topics.lines(topic).size() <= 3);
        assertThat(loaded(input)).containsExactly("a|4", "c|6");
    }

    @Test
    void aCompactedTableWithAnEndHasOnlyEachKeysLastRow() throws Exception {
        topics.create(topic, 2, Map.of("cleanup.policy", "compact"));
        topics.send(List.of(
                message(1, 1, "1", json("a", 1)), message(0, 2, "2", json("b", 2)), message(0, 3, "1", json("c", 3))));
        assertThat(Reader.ofTable(input.open(), JobOptions.staged()).rows).containsExactly("b|2", "c|3");
    }

    @Test
    void itStaysCurrentThroughRestartsWhateverFieldItIsLookedUpBy(@TempDir Path journal) throws Exception {
        topics.create(topic, 2, Map.of("cleanup.policy", "compact"));
        topics.send(List.of(message(0, 1, "1", json("a", 1)), message(1, 2, "2", json("b", 2))));
        List<String> ids = List.of("a", "b", "c", "d");
        KafkaInput endless = KafkaInput.of(broker.address(), topic).schema(ROW);

        Pipeline first = Pipeline.named("blacklist");
        Prober prober = new Prober(first, "probes", first.table("table", endless.open()), "id");
        try (Job job = first.start(JobOptions.inline().journal(journal))) {
            assertThat(prober.find(job, ids)).containsExactly("a|1", "b|2");
            // The other partition stays quiet.
            topics.send(List.of(message(0, 3, "1", null), message(0, 4, "3", json("c", 3))));
            Servers.await("the changes count", () -> prober.find(job, ids).equals(List.of("b|2", "c|3")));
        }
        topics.send(List.of(message(1, 5, "2", json("d", 4))));

        Pipeline second = Pipeline.named("blacklist");
        Prober later = new Prober(second, "probes", second.table("table", endless.open()), "id");
        try (Job job = second.start(JobOptions.inline().journal(journal))) {
            assertThat(later.find(job, ids)).containsExactly("c|3", "d|4");
        }
    }

    @Test
    void theJobEndsWhenItsStreamDoes() throws Exception {
        topics.create(topic, 2);
        topics.send(List.of(message(1, 1, "1", json("a", 1))));
        Pipeline pipeline = Pipeline.named("ends");
        List<String> found = new ArrayList<>();
        pipeline.input("stream", input.open())
                .keyBy("id")
                .lookupJoin(pipeline.table(
                                "table",
                                KafkaInput.of(broker.address(), topic)
                                        .schema(ROW)
                                        .open())
                        .keyBy("id"))
                .combine(ROW, (left, right, out) -> out.set(ROW.longField("n"), right.get(ROW.longField("n"))))
                .to(row -> found.add(Reader.line(row)));

        pipeline.start(JobOptions.staged()).awaitEnd();

        assertThat(found).containsExactly("null|1");
    }

    @Test
    void messagesWithNoKeysStayPlainRows() throws Exception {
        topics.create(topic, 1);
        topics.send(topic, 0, json("a", 1), json("a", 2));

        assertThat(Reader.ofTable(input.open(), JobOptions.staged()).rows).containsExactly("a|1", "a|2");
    }

    @Test
    void aStreamHasChangesOnlyIfItAsks() throws Exception {
        topics.create(topic, 1);
        topics.send(List.of(
                message(0, 1, "a", json("a", 1)),
                message(0, 2, null, json("b", 2)),
                message(0, 3, null, json("c", 3)),
                message(0, 4, "a", json("a", 4)),
                message(0, 5, "a", null),
                message(0, 6, null, null)));

        assertThat(Reader.toEnd(input).rows).containsExactly("a|1", "b|2", "c|3", "a|4", "null|null", "null|null");
        for (KafkaChanges changes : List.of(KafkaChanges.UPSERT, KafkaChanges.LOG)) {
            assertThat(Reader.toEnd(input.changes(changes)).rows)
                    .containsExactly("a|1|insert", "b|2|insert", "c|3|insert", "a|4|update", "a|4|delete");
        }
    }

    @Test
    void aStreamThatIsLookedUpHasChangesWhereItsKeysComeAgain() throws Exception {
        topics.create(topic, 1);
        topics.create(topic + "Compact", 1, Map.of("cleanup.policy", "compact"));
        topics.send(List.of(message(0, 1, "1", json("a", 1))));

        assertThat(hasChanges(topic, "id")).isFalse();
        assertThat(hasChanges(topic, "kafka_key")).isTrue();
        assertThat(hasChanges(topic + "Compact", "id")).isTrue();
        topics.send(List.of(message(0, 2, "1", null)));
        assertThat(hasChanges(topic, "id")).isTrue();

        topics.create(topic + "ById", 1);
        topics.send(List.of(new ProducerRecord<>(topic + "ById", bytes("a"), bytes(json("a", 1)))));
        assertThat(hasChanges(topic + "ById", "id")).isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void rowsThatShareAKeyStayUntilItsTombstoneWhateverTheFirstStartSaw(boolean knowsLookups, @TempDir Path journal)
            throws Exception {
        topic += knowsLookups;
        topics.create(topic, 1);
        Random random = new Random(3);
        List<String> ids = IntStream.range(0, 12).mapToObj(n -> "s" + n).toList();
        List<List<String>> kept = new ArrayList<>();
        for (int start = 0, n = 0; start < 3; start++) {
            Pipeline pipeline = Pipeline.named("limits");
            Source source = sourceOf(
                    topic, true, recordedIn(start, knowsLookups), knowsLookups ? new String[] {"id"} : new String[0]);
            Prober prober = new Prober(pipeline, "probes", pipeline.table("table", source), "id");
            try (Job job = pipeline.start(JobOptions.inline().journal(journal))) {
                List<ProducerRecord<byte[], byte[]>> messages = new ArrayList<>();
                for (int i = 0; i < 60; i++) {
                    String key = "account" + random.nextInt(5);
                    String id = ids.get(random.nextInt(ids.size()));
                    boolean deletes = i < 59 && random.nextInt(5) == 0;
                    messages.add(message(0, ++n, key, deletes ? null : json(id, n)));
                    if (deletes) {
                        kept.removeIf(row -> row.get(0).equals(key));
                    } else {
                        kept.add(List.of(key, id, id + "|" + n));
                    }
                }
                topics.send(messages);
                Map<String, String> last = new HashMap<>();
                kept.forEach(row -> last.put(row.get(1), row.get(2)));
                Servers.await(
                        "the lookups have each id's last row",
                        () -> prober.find(job, ids)
                                .equals(last.values().stream().sorted().toList()));
            }
        }
    }

    @Test
    void aJournalThatCantGiveTheRowsIsRefused() throws Exception {
        topics.create(topic, 1);
        topics.send(List.of(message(0, 1, "a", json("a", 1)), message(0, 2, "a", json("a", 2))));
        Schema byId = sourceOf(topic, true, null, "id").schema();
        assertThat(sourceOf(topic, true, byId, "ID", "of_the_stream").schema()).isEqualTo(byId);
        assertThatThrownBy(() -> sourceOf(topic, true, byId, "id", "n"))
                .hasMessageContainingAll("for each key and id", "new journal");

        Source plain = sourceOf(topic, true, ROW, "id");
        topics.send(List.of(message(0, 3, "a", null)));
        try (Reader live = new Reader(plain, JobOptions.inline(), true)) {
            assertThat(live.rows).containsExactly("a|1", "a|2");
            assertThat(live.bad).singleElement().asString().contains("offset 2", "changes=upsert");
        }
        assertThatThrownBy(() -> sourceOf(topic, true, ROW, "id"))
                .hasMessageContainingAll("can't follow its tombstones", "stop=end");
    }

    @Test
    void aJavaTableKeepsRowsThatShareAKeyUnlessTheTopicIsCompacted() throws Exception {
        for (String policy : List.of("delete", "compact")) {
            topic += policy;
            topics.create(topic, 1, Map.of("cleanup.policy", policy));
            topics.send(List.of(message(0, 1, "1", json("a", 1)), message(0, 2, "1", json("b", 2))));
            Pipeline pipeline = Pipeline.named("java");
            Prober prober = new Prober(
                    pipeline,
                    "probes",
                    pipeline.table(
                            "table",
                            KafkaInput.of(broker.address(), topic).schema(ROW).open()),
                    "id");
            try (Job job = pipeline.start(JobOptions.inline())) {
                assertThat(prober.find(job, List.of("a", "b")))
                        .isEqualTo(policy.equals("delete") ? List.of("a|1", "b|2") : List.of("b|2"));
            }
        }
    }

    @Test
    void aJavaTableGoesOnInTheFormThatItsJournalHas(@TempDir Path journal) throws Exception {
        topics.create(topic, 1);
        for (int n = 1; n <= 3; n++) {
            topics.send(List.of(message(0, n, "1", json("a", n))));
            Pipeline pipeline = Pipeline.named("java");
            Prober prober = new Prober(
                    pipeline,
                    "probes",
                    pipeline.table(
                            "table",
                            KafkaInput.of(broker.address(), topic).schema(ROW).open()),
                    "id");
            try (Job job = pipeline.start(JobOptions.inline().journal(journal))) {
                assertThat(prober.find(job, List.of("a"))).containsExactly("a|" + n);
            }
        }
    }

    @Test
    void aJavaTableKeepsOneRowForEachKeyAndValueAndTakesItsDeletes() throws Exception {
        topics.create(topic, 1);
        topics.send(IntStream.rangeClosed(-1, 200)
                .mapToObj(n -> n < 1 ? message(0, 1, "2", json("b", -n)) : message(0, n, "1", json("a", n)))
                .toList());
        for (boolean isMapped : List.of(false, true)) {
            Pipeline pipeline = Pipeline.named("java");
            List<String> found = new ArrayList<>();
            LongField n = ROW.longField("n");
            RowStream table = pipeline.table(
                    "table", KafkaInput.of(broker.address(), topic).schema(ROW).open());
            pipeline.input("probes", ROW)
                    .keyBy("id")
                    .lookupJoin((isMapped
                                    ? table.map(
                                            ROW,
                                            (row, out) -> out.set(ROW.stringField("id"), row.get(ROW.stringField("id")))
                                                    .set(n, row.get(n)))
                                    : table)
                            .keyBy("id"))
                    .deleteWhen(row -> row.get(n) == 0)
                    .combine(ROW, (left, right, out) -> out.set(n, right.get(n)))
                    .to(row -> found.add(Reader.line(row)));
            try (Job job = pipeline.start(JobOptions.inline())) {
                Publisher probes = job.publisher("probes");
                for (String id : List.of("a", "b")) {
                    probes.row().set(ROW.stringField("id"), id);
                    probes.publish();
                }
                assertThat(found).containsExactly("null|200");
                assertThat(job.metrics().step("table/rows").stateBytes() > 10_000)
                        .as("it keeps every message")
                        .isEqualTo(isMapped);
            }
        }
    }

    @Test
    void aTombstoneFindsItsRowsWhereKeysAreMasked() throws Exception {
        topics.create(topic, 1);
        topics.send(List.of(
                message(0, 1, "1", json("a", 1)),
                message(0, 2, "2", json("b", 2)),
                message(0, 3, "1", json("c", 3)),
                message(0, 4, "1", null)));
        Schema masked =
                Schema.builder().field("id", FieldType.MASKED_STRING).int64("n").build();
        Pipeline pipeline = Pipeline.named("masked").maskKey(MaskKey.of("k".repeat(32)));
        Mirror mirror = new Mirror("n");
        pipeline.table(
                        "table",
                        input.schema(masked).changes(KafkaChanges.SHARED).open())
                .to(Sink.committingTo(mirror));
        pipeline.start(JobOptions.staged()).awaitEnd();
        assertThat(mirror.lines()).singleElement().asString().startsWith("m#").endsWith("|2");
    }

    private static Schema recordedIn(int start, boolean knowsLookups) {
        return start == 0 ? null : Changes.groupsOf(ROW, knowsLookups ? "id" : "");
    }

    @Test
    void aTableWithAnEndGoesOnWithAJournalOfPlainRows(@TempDir Path journal) throws Exception {
        topics.create(topic, 1, Map.of("cleanup.policy", "compact"));
        topics.send(List.of(message(0, 1, "1", json("a", 1))));
        for (KafkaInput table : List.of(input.changes(KafkaChanges.NONE), input)) {
            Pipeline pipeline = Pipeline.named("released");
            Prober prober = new Prober(pipeline, "probes", pipeline.table("table", table.open()), "id");
            try (Job job = pipeline.start(JobOptions.inline().journal(journal))) {
                assertThat(prober.find(job, List.of("a"))).containsExactly("a|1");
            }
        }
    }

    private boolean hasChanges(String name, String lookedUpBy) throws Exception {
        return Changes.of(sourceOf(name, false, null, lookedUpBy).schema()).isPresent();
    }

    private TopicSource sourceOf(String name, boolean isTable, Schema recorded, String... lookedUpBy) throws Exception {
        TopicAddress address = new TopicAddress(broker.address(), name, ClientSettings.none());
        TopicUse use = new TopicUse(isTable, List.of(lookedUpBy), recorded);
        return TopicSource.of(address, ReadPlan.DEFAULTS, DeclaredColumns.exact(address, ROW), use);
    }

    private static List<String> loaded(KafkaInput table) throws Exception {
        Pipeline pipeline = Pipeline.named("loaded");
        Mirror mirror = new Mirror("id");
        pipeline.table("table", table.open()).to(Sink.committingTo(mirror));
        pipeline.start(JobOptions.staged()).awaitEnd();
        return mirror.lines();
    }

    private ProducerRecord<byte[], byte[]> message(int partition, long timeMs, String key, String value) {
        return new ProducerRecord<>(
                topic, partition, timeMs, key == null ? null : bytes(key), value == null ? null : bytes(value));
    }

    private static String json(String id, int n) {
        return "{\"id\":\"" + id + "\",\"n\":" + n + "}";
    }
}
