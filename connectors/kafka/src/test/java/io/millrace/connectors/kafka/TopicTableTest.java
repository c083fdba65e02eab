package io.millrace.connectors.kafka;

import static io.millrace.testservers.Topics.bytes;
import static org.assertj.core.api.Assertions.assertThat;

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
import io.millrace.engine.Sink;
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
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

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
        topics.create(topic, 2);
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

    @Test
    void rowsThatShareAKeyAllStayUnlessTheTopicIsCompacted() throws Exception {
        topics.create(topic, 1);
        topics.send(List.of(message(0, 1, "a", json("a", 1))));
        assertThat(Changes.of(sourceOf(topic, true, "id", "n").schema())).isEmpty();
        assertThat(Changes.of(sourceOf(topic, true, "n").schema())).isPresent();

        topics.send(List.of(message(0, 2, "a", json("a", 2))));
        assertThat(Changes.of(sourceOf(topic, true, "n").schema())).isEmpty();
        assertThat(Changes.of(sourceOf(topic, true, "id").schema())).isPresent();

        topics.send(List.of(message(0, 3, "b", json("b", 3)), message(0, 4, "b", null)));
        try (Reader live = new Reader(sourceOf(topic, true, "n"), JobOptions.inline(), true)) {
            assertThat(live.rows).containsExactly("a|1", "a|2", "b|3");
            assertThat(live.bad).singleElement().asString().contains("offset 3", "changes=upsert");
        }
        assertThat(Reader.ofTable(input.open(), JobOptions.staged()).rows).containsExactly("a|1", "a|2");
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
        return Changes.of(sourceOf(name, false, lookedUpBy).schema()).isPresent();
    }

    private TopicSource sourceOf(String name, boolean isTable, String... lookedUpBy) throws Exception {
        TopicAddress address = new TopicAddress(broker.address(), name, ClientSettings.none());
        TopicUse use = new TopicUse(isTable, List.of(lookedUpBy), null);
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
