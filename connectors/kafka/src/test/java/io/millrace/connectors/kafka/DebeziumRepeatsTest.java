package io.millrace.connectors.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Sink;
import io.millrace.operators.Aggregates;
import io.millrace.row.Schema;
import io.millrace.testservers.Broker;
import io.millrace.testservers.Servers;
import io.millrace.testservers.Topics;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** What Debezium sends more than once: snapshots, and the events of a table with no key. */
@Tag("slow")
@ExtendWith(SharedBroker.class)
class DebeziumRepeatsTest {
    private static final Schema ID = Schema.builder().int64("id").build();
    private static final long SECOND_NS = 1_000_000_000;

    private final List<ProducerRecord<byte[], byte[]>> messages = new ArrayList<>();
    private long nowMs = System.currentTimeMillis() - 60_000;
    private Topics topics;
    private String topic;
    private KafkaInput input;

    @TempDir
    Path journal;

    @BeforeEach
    void nameTopic(Broker broker, Topics itsTopics, TestInfo test) {
        topics = itsTopics;
        topic = test.getTestMethod().orElseThrow().getName();
        input = KafkaInput.of(broker.address(), topic).unwrapDebezium().schema(ID);
    }

    @Test
    void aSecondSnapshotWaitsForWordOfWhatItLacks() throws Exception {
        topics.create(topic, 1);
        add(0, "1 first", "2 true", "3 last", "4 false", "4 incremental");
        add(0, "2 first_in_data_collection", "5 true", "4 last_in_data_collection");
        send();
        Mirror mirror = new Mirror("id");

        assertThatThrownBy(() -> mirror(input, mirror))
                .hasMessageContainingAll("another snapshot at offset 5", "snapshots=whole", "snapshots=partial");
        mirror(input.snapshots(KafkaSnapshots.WHOLE), mirror);

        assertThat(mirror.lines()).containsExactly("2", "4", "5");
        assertThat(Reader.toEnd(input.snapshots(KafkaSnapshots.PARTIAL)).rows)
                .containsExactly("1|insert", "2|insert", "3|insert", "4|insert", "5|insert");
    }

    @Test
    void aWholeSnapshotOutlastsARestartAndARetryOfItsLastRows() throws Exception {
        topics.create(topic, 1);
        Mirror mirror = new Mirror("id");
        KafkaInput whole = input.snapshots(KafkaSnapshots.WHOLE);
        add(0, "1 first", "2 true", "3 last", "2 first", "4 true");
        follow(whole, mirror, "1", "2", "3", "4");

        add(0, "3 true", "5 last");
        messages.addAll(List.copyOf(messages));
        add(0, "6 false");
        follow(whole, mirror, "2", "3", "4", "5", "6");

        // The only row of a snapshot is just its last.
        add(0, "3 last");
        follow(whole, mirror, "3");
    }

    @Test
    void severalPartitionsAreReadFromTheSecondSnapshotOn() throws Exception {
        topics.create(topic, 3);
        add(1, "1 first");
        add(0, "2 true", "3 true");
        send();
        assertThat(Reader.toEnd(input).rows).hasSize(3);

        add(2, "4 first");
        Instant start = Instant.ofEpochMilli(nowMs);
        add(0, "2 true");
        add(1, "1 last");
        send();

        assertThatThrownBy(() -> Reader.toEnd(input.snapshots(KafkaSnapshots.WHOLE)))
                .hasMessageContaining("put start=" + start + " in the address");
        assertThat(Reader.toEnd(input.startAt(start)).rows)
                .containsExactlyInAnyOrder("1|insert", "2|insert", "4|insert");
    }

    @Test
    void withNoKeyARepeatCountsOnceAndEqualRowsEachCount() throws Exception {
        topics.create(topic, 2);
        Mirror counts = new Mirror("id");
        // An insert and the producer's retry, the same row inserted anew, and two equal rows of one COPY.
        addKeyless(0, "c", 1, 100, 1);
        addKeyless(0, "c", 1, 100, 1);
        addKeyless(0, "c", 1, 200, 2);
        addKeyless(0, "c", 2, 300, 3);
        addKeyless(1, "c", 2, 300, 4);
        count(counts, "1|2", "2|2");

        // The connector starts again, and so does the job.
        addKeyless(1, "c", 1, 200, 9 * SECOND_NS + 1);
        addKeyless(1, "c", 2, 300, 9 * SECOND_NS + 2);
        addKeyless(1, "c", 2, 300, 9 * SECOND_NS + 3);
        addKeyless(1, "c", 3, 300, 9 * SECOND_NS + 4);
        count(counts, "1|2", "2|2", "3|1");
    }

    @Test
    void aLogWithNoKeyHasEachUpdateAndDeleteOnce() throws Exception {
        topics.create(topic, 1);
        for (long sentNs : List.of(1L, 1L, 9 * SECOND_NS + 1)) {
            addKeyless(0, "u", 1, 100, sentNs);
            addKeyless(0, "d", 1, 200, sentNs + 1);
        }
        send();

        assertThat(Reader.toEnd(input.changes(KafkaChanges.LOG)).rows).containsExactly("1|update", "1|delete");
    }

    @Test
    void withNoKeyAnIncrementalSnapshotIsRefused() throws Exception {
        topics.create(topic, 1);
        add(0, null, "{'op':'r','after':{'id':1},'source':{'snapshot':'incremental'}}");
        send();

        assertThat(Reader.toEnd(input).bad)
                .singleElement()
                .asString()
                .contains("may repeat a row", "message.key.columns");
    }

    private void mirror(KafkaInput from, Mirror mirror) throws Exception {
        try (Job job =
                mirroring(from.stopAtEnd(), mirror).start(JobOptions.staged().journal(journal))) {
            job.awaitEnd();
        }
    }

    private void follow(KafkaInput from, Mirror mirror, String... lines) throws Exception {
        runUntil(mirroring(from, mirror), mirror, lines);
    }

    private void count(Mirror counts, String... lines) throws Exception {
        Pipeline pipeline = Pipeline.named("counts");
        pipeline.input("in", input.open())
                .keyBy("id")
                .aggregate(Aggregates.count())
                .to("out", Sink.committingTo(counts));
        runUntil(pipeline, counts, lines);
    }

    private void runUntil(Pipeline pipeline, Mirror mirror, String... lines) throws Exception {
        send();
        try (Job job = pipeline.start(JobOptions.staged().journal(journal))) {
            Servers.await(
                    "it has " + List.of(lines),
                    () -> job.failure().isPresent() || mirror.lines().equals(List.of(lines)));
        }
        assertThat(mirror.lines()).containsExactly(lines);
    }

    private static Pipeline mirroring(KafkaInput from, Mirror mirror) throws IOException {
        Pipeline pipeline = Pipeline.named("mirror");
        pipeline.input("in", from.open()).to("out", Sink.committingTo(mirror));
        return pipeline;
    }

    /** Each is a row's id and its mark. */
    private void add(int partition, String... events) {
        for (String event : events) {
            String[] parts = event.split(" ", -1);
            add(
                    partition,
                    Topics.bytes(parts[0]),
                    "{'op':'%s','after':{'id':%s},'source':{'snapshot':'%s'},'ts_ms':%d}"
                            .formatted(parts[1].equals("false") ? "c" : "r", parts[0], parts[1], nowMs));
        }
    }

    private void addKeyless(int partition, String op, int id, long lsn, long sentNs) {
        add(
                partition,
                null,
                "{'op':'%s','%s':{'id':%d},'source':{'lsn':%d},'ts_ns':%d}"
                        .formatted(op, op.equals("d") ? "before" : "after", id, lsn, SECOND_NS + sentNs));
    }

    private void add(int partition, byte[] key, String event) {
        messages.add(new ProducerRecord<>(topic, partition, ++nowMs, key, Topics.bytes(event.replace('\'', '"'))));
    }

    private void send() throws Exception {
        topics.send(messages);
        messages.clear();
    }
}
