package io.millrace.connectors.kafka;

import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Windows.tumbling;
import static io.millrace.testservers.Topics.bytes;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.EventTime;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.row.Schema;
import io.millrace.testservers.Broker;
import io.millrace.testservers.Servers;
import io.millrace.testservers.Topics;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Each test starts with a transaction that has begun and has no message yet. */
@ExtendWith(SharedBroker.class)
class OpenTransactionTest {
    private static final Schema N = Schema.builder().int64("n").build();

    private final Warnings warnings = new Warnings();
    private Topics topics;
    private String topic;
    private KafkaInput input;
    private KafkaProducer<byte[], byte[]> producer;

    @BeforeEach
    void begin(Broker broker, Topics itsTopics, TestInfo test) throws Exception {
        topics = itsTopics;
        topic = test.getTestMethod().orElseThrow().getName();
        topics.create(topic, 2);
        input = KafkaInput.of(broker.address(), topic);
        producer = topics.producer(Map.of("transactional.id", topic));
        producer.initTransactions();
        producer.beginTransaction();
    }

    @AfterEach
    void close() {
        warnings.close();
        producer.close(Duration.ZERO);
    }

    @Test
    void itsPartitionIsNotIdleUntilItHasEnded() throws Exception {
        topics.send(topic, 0, json(100));
        sendInIt(0, 200);
        topics.send(topic, 0, json(300));
        topics.send(topic, 1, json(400), json(1100));
        List<Object> counts = new CopyOnWriteArrayList<>();
        Pipeline pipeline = Pipeline.named("held");
        pipeline.input(
                        "in",
                        input.schema(N).open(),
                        EventTime.of("n").in(TimeUnit.MILLISECONDS).idleAfter(ofMillis(200)))
                .keyBy()
                .window(tumbling(ofSeconds(1)))
                .aggregate(count().as("rows"))
                .to(row -> counts.add(row.toMap().get("rows")));
        try (Job job = pipeline.start(JobOptions.staged())) {
            Servers.await("it says what it waits for", () -> waitsAt(1) || !counts.isEmpty());
            producer.commitTransaction();
            // The log now ends in an aborted message and two markers, none of which keeps the partition open.
            producer.beginTransaction();
            sendInIt(0, 1200);
            producer.abortTransaction();
            Servers.await("both windows have fired", () -> counts.size() == 2);
            assertThat(counts).containsExactly(4L, 1L);
            assertThat(job.metrics().input("in").late()).isZero();
        }
    }

    @Test
    void theEndOfATopicLiesBehindIt() throws Exception {
        sendInIt(0, 1);
        topics.send(topic, 0, json(2));
        topics.send(topic, 1, json(3));
        Reader reader = new Reader(input.schema(N).stopAtEnd(), JobOptions.staged());
        reader.awaitRows(1);
        topics.send(topic, 0, json(4));
        producer.commitTransaction();
        reader.job.awaitEnd();
        assertThat(reader.rows).containsExactly("3", "1", "2");
    }

    @Test
    void whatWasCommittedBehindOneThatIsAbortedIsReadAndGivesTheTypes() throws Exception {
        sendInIt(0, 1);
        topics.send(topic, 0, json(2));
        Reader reader = new Reader(input.stopAtEnd(), JobOptions.inline());
        producer.abortTransaction();
        reader.job.awaitEnd();
        assertThat(reader.rows).containsExactly("2.0");
    }

    @Test
    void aJobThatWaitsForItCanBeClosedAndGoesOnLater(@TempDir Path folder) throws Exception {
        JobOptions options = JobOptions.staged().journal(folder.resolve("journal"));
        topics.send(topic, 0, json(1));
        sendInIt(0, 2);
        try (Reader reader = new Reader(input.schema(N).stopAtEnd(), options)) {
            reader.awaitRows(1);
        }
        producer.commitTransaction();
        Reader reader = new Reader(input.schema(N).stopAtEnd(), options);
        reader.job.awaitEnd();
        assertThat(reader.rows).containsExactly("2");
    }

    @Test
    void aTableWaitsForItNoLongerThanForAServer(@TempDir Path folder) throws Exception {
        JobOptions options =
                JobOptions.staged().journal(folder.resolve("journal")).retryFor(ofSeconds(1));
        KafkaInput table = input.schema(N).stopAtEnd();
        topics.send(topic, 0, json(1));
        sendInIt(0, 2);
        topics.send(topic, 0, json(3));
        assertThatThrownBy(() -> Reader.ofTable(table.open(), options))
                .hasMessageContaining("for the open transaction at topic " + topic + " partition 0 offset 1")
                .hasMessageContaining("JobOptions.retryFor");
        producer.commitTransaction();
        assertThat(Reader.ofTable(table.open(), options.retryFor(ofSeconds(60))).rows)
                .containsExactly("1", "2", "3");
    }

    @Test
    void aStartAtATimeIsFoundBehindItAndTheLatestHasItsMessages() throws Exception {
        producer.send(new ProducerRecord<>(topic, 0, 1000L, null, bytes(json(1))))
                .get();
        topics.send(List.of(
                new ProducerRecord<>(topic, 0, 2000L, null, bytes(json(2))),
                new ProducerRecord<>(topic, 0, 3000L, null, bytes(json(3)))));
        KafkaInput typed = input.schema(N);
        try (Reader timed = new Reader(typed.startAt(Instant.ofEpochSecond(3)), JobOptions.staged());
                Reader latest = new Reader(typed.startAtLatest(), JobOptions.staged())) {
            producer.commitTransaction();
            topics.send(topic, 0, json(4));
            Servers.await("both have the last", () -> timed.rows.contains("4") && latest.rows.contains("4"));
            assertThat(timed.rows).containsExactly("3", "4");
            assertThat(latest.rows).containsExactly("1", "2", "3", "4");
        }
    }

    private boolean waitsAt(long offset) {
        return warnings.has("for the open transaction at topic " + topic + " partition 0 offset " + offset);
    }

    private void sendInIt(int partition, int n) throws Exception {
        producer.send(new ProducerRecord<>(topic, partition, null, bytes(json(n))))
                .get();
    }

    private static String json(int n) {
        return "{\"n\":" + n + "}";
    }
}
