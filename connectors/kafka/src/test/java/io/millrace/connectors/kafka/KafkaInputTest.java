package io.millrace.connectors.kafka;

import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Windows.tumbling;
import static io.millrace.testservers.Topics.bytes;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.millrace.engine.ClientSettings;
import io.millrace.engine.EventTime;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Source;
import io.millrace.row.Schema;
import io.millrace.testservers.Broker;
import io.millrace.testservers.Servers;
import io.millrace.testservers.Topics;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(SharedBroker.class)
class KafkaInputTest {
    private static final Schema N = Schema.builder().int64("n").build();

    @TempDir
    Path folder;

    private Broker broker;
    private Topics topics;
    private String topic;
    private KafkaInput input;

    @BeforeEach
    void createTopic(Broker shared, Topics itsTopics, TestInfo test) throws Exception {
        broker = shared;
        topics = itsTopics;
        topic = test.getTestMethod().orElseThrow().getName();
        topics.create(topic, 2);
        input = KafkaInput.of(broker.address(), topic);
    }

    @Test
    void typesComeFromTheFirstMessageAndTheEnvelopeIsThereToAskFor() throws Exception {
        ProducerRecord<byte[], byte[]> first = new ProducerRecord<>(
                topic, 1, 1500L, bytes("k\u00e9"), bytes("\uFEFF{\n \"n\": 25,\n \"shop\": {\"id\": 7}\n}\n"));
        first.headers()
                .add("a", bytes("1"))
                .add("a", bytes("\"2\""))
                .add("b", null)
                .add("c", new byte[] {-1});
        topics.send(List.of(
                first,
                new ProducerRecord<>(topic, 1, 2000L, null, bytes("{\"n\":25.5,\"note\":\"x\"}")),
                new ProducerRecord<byte[], byte[]>(topic, 1, 2500L, bytes("gone"), null)));
        assertThat(input.open().schema()).hasToString("n DOUBLE, shop JSON");
        assertThat(Reader.toEnd(input.alsoRead(
                                "note",
                                "kafka_key",
                                "kafka_headers",
                                "kafka_partition",
                                "kafka_offset",
                                "kafka_timestamp"))
                        .rows)
                .containsExactly(
                        "25.0|{\"id\":7}|null|k\u00e9|{\"a\":\"\\\"2\\\"\",\"b\":null,\"c\":\"/w==\"}|1|0|1970-01-01T00:00:01.500Z",
                        "25.5|null|\"x\"|null|{}|1|1|1970-01-01T00:00:02Z",
                        "null|null|null|gone|{}|1|2|1970-01-01T00:00:02.500Z");
    }

    @Test
    void asPlainRowsDebeziumsEventsGiveTheirAfterRecords() throws Exception {
        topics.send(
                topic,
                0,
                "{\"before\":{\"gone\":1},\"after\":null,\"source\":{},\"op\":\"d\"}",
                "\uFEFF{\"before\":null, \"after\": {\"id\":1,\"name\":\"z\u00f6e }\"} ,\"source\":{\"after\":{}},\"op\":\"c\"}",
                "{\"schema\":{\"fields\":[{\"field\":\"after\"}]},\"payload\":{\"before\":{\"id\":1},\"after\":{\"id\":2,\"name\":\"b\"},\"op\":\"u\"}}",
                "{\"schema\":null,\"payload\":null}",
                "{\"after\":\"{\\\"id\\\":3}\",\"op\":\"r\"}",
                "{\"id\":4,\"name\":\"plain\"}",
                "{\"before\":null,\"after\":null,\"op\":\"u\"}",
                "{\"op\":\"c\",\"after\":{");
        topics.send(List.of(new ProducerRecord<byte[], byte[]>(topic, 0, bytes("tombstone"), null)));
        KafkaInput events = input.unwrapDebezium().changes(KafkaChanges.NONE);

        Reader reader = Reader.toEnd(events);

        assertThat(reader.rows)
                .containsExactly("null|null", "1.0|z\u00f6e }", "2.0|b", "null|null", "3.0|null", "null|null");
        assertThat(reader.bad).hasSize(3).allMatch(reason -> reason.contains("the value is no Debezium event"));
        assertThatThrownBy(() -> events.format(KafkaFormat.RAW).open()).hasMessageContaining("can't be unwrapped");
    }

    /** A delete has no types to give, and so leaves the topic as good as empty. */
    @Test
    void anInterruptEndsTheWaitForAFirstMessage() throws Exception {
        topics.send(topic, 0, "{\"before\":{\"id\":1},\"op\":\"d\"}");
        KafkaInput events = input.unwrapDebezium().changes(KafkaChanges.NONE);
        FutureTask<Throwable> opening = new FutureTask<>(() -> catchThrowable(events::open));
        Thread thread = new Thread(opening);
        thread.start();
        Servers.await(
                "it waits",
                () -> opening.isDone()
                        || Arrays.stream(thread.getStackTrace())
                                .anyMatch(frame -> frame.getClassName().endsWith(".MessageSampler")
                                        && frame.getMethodName().equals("await")));

        thread.interrupt();

        assertThat(opening.get()).isInstanceOf(InterruptedIOException.class);
    }

    @Test
    void aClustersTopicsAreListedWithoutItsOwn() throws Exception {
        topics.offsetsOf(topic); // Makes the topic of offsets.
        topics.create(topic + "Too", 1);

        assertThat(listed(broker.address(), 20_000))
                .isSorted()
                .contains(topic, topic + "Too")
                .noneMatch(name -> name.startsWith("__"));
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
            String address = "127.0.0.1:" + silent.getLocalPort();
            assertThatThrownBy(() -> listed(address, 100))
                    .isInstanceOf(IOException.class)
                    .hasMessageContaining("can't reach kafka://" + address);
            assertThatThrownBy(() -> listed("ann:hunter2@" + address, 100))
                    .isInstanceOf(IOException.class)
                    .hasMessageNotContaining("hunter2");
        }
    }

    @Test
    void rawValuesAreBytesOrText() throws Exception {
        topics.send(List.of(new ProducerRecord<>(topic, 0, new byte[] {-2}, new byte[] {0, -1})));
        topics.send(topic, 0, "hi");
        KafkaInput raw = input.format(KafkaFormat.RAW);
        assertThat(Reader.toEnd(raw).rows).containsExactly("00ff", "6869");
        Reader text = Reader.toEnd(
                raw.schema(Schema.builder().string("value").bytes("kafka_key").build()));
        assertThat(text.rows).containsExactly("hi|null");
        assertThat(text.bad).singleElement().asString().contains("offset 0: field 'value' is not UTF-8");
        assertThatThrownBy(() -> raw.schema(N).open()).hasMessageContaining("have no field 'n'");
    }

    @Test
    void anUnreadableMessageIsNamedByTopicPartitionAndOffset() throws Exception {
        topics.send(topic, 1, "oops", "{\"n\":1}", "{\"n\":\"two\"}", "", "[1]", "{\"n\":3}");
        Reader reader = Reader.toEnd(input);
        assertThat(reader.rows).containsExactly("1.0", "3.0");
        String place = "topic " + topic + " partition 1 offset ";
        assertThat(reader.bad)
                .satisfiesExactly(
                        reason -> assertThat(reason).startsWith(place + "0: the JSON is not valid"),
                        reason ->
                                assertThat(reason).startsWith(place + "2: field 'n': 'two' is a string, not a DOUBLE"),
                        reason -> assertThat(reason).startsWith(place + "3: '' is not a JSON object"),
                        reason -> assertThat(reason).startsWith(place + "4: '[1]' is not a JSON object"));
    }

    @Test
    void aDeclaredFieldMatchesAnotherLetterCaseUnlessTheMessageHasBoth() throws Exception {
        topics.send(topic, 0, "{\"N\":\"7\",\"t\":1,\"T\":2}");
        assertThat(Reader.toEnd(input.schema(
                                Schema.builder().int64("n").int64("t").build()))
                        .rows)
                .containsExactly("7|1");
    }

    @Test
    void itStartsAtEarliestAtLatestOrAtATime() throws Exception {
        topics.send(IntStream.range(0, 6)
                .mapToObj(n -> new ProducerRecord<byte[], byte[]>(topic, n / 3, 1000L * n, null, bytes(json(n))))
                .toList());
        KafkaInput typed = input.schema(N);
        assertThat(Reader.toEnd(typed).rows).containsExactlyInAnyOrder("0", "1", "2", "3", "4", "5");
        assertThat(Reader.toEnd(typed.startAt(Instant.ofEpochSecond(2))).rows)
                .containsExactlyInAnyOrder("2", "3", "4", "5");
        assertThat(Reader.toEnd(typed.startAt(Instant.ofEpochSecond(3, 1))).rows)
                .containsExactly("4", "5");
        try (Reader reader = new Reader(input.startAtLatest(), JobOptions.inline())) {
            topics.send(topic, 0, json(6));
            reader.awaitRows(1);
            assertThat(reader.rows).containsExactly("6.0");
        }
    }

    @Test
    void anEmptyTopicIsWatchedUntilAMessageGivesTheTypes() throws Exception {
        assertThat(Reader.toEnd(input).rows).isEmpty();
        CompletableFuture<Source> opened = new CompletableFuture<>();
        Thread opener = new Thread(() -> {
            try {
                opened.complete(input.open());
            } catch (IOException e) {
                opened.completeExceptionally(e);
            }
        });
        opener.start();
        Servers.await(
                "it waits", () -> List.of(opener.getStackTrace()).toString().contains("MessageSampler.await"));
        topics.send(topic, 1, "{\"ok\":true}");
        assertThat(opened.get().schema()).hasToString("ok BOOLEAN");
    }

    @Test
    void onlyCommittedMessagesAreReadAndTheGroupShowsNoLag() throws Exception {
        try (KafkaProducer<byte[], byte[]> producer = topics.producer(Map.of("transactional.id", topic))) {
            producer.initTransactions();
            for (int n = 0; n < 4; n++) {
                producer.beginTransaction();
                producer.send(new ProducerRecord<>(topic, 0, null, bytes(json(n))))
                        .get();
                if (n == 0 || n == 2) {
                    producer.abortTransaction();
                } else {
                    producer.commitTransaction();
                }
            }
            producer.beginTransaction();
            producer.send(new ProducerRecord<>(topic, 0, null, bytes(json(4)))).get();
            producer.abortTransaction();
            Servers.await("the last marker is written", () -> topics.endOf(topic, 0) == 10);
            KafkaInput careless = input.schema(N)
                    .group("lag")
                    .settings(ClientSettings.of(
                            Map.of("isolation.level", "read_uncommitted", "value.deserializer", "no.Such")));
            assertThat(Reader.toEnd(careless).rows).containsExactly("1", "3");
            // Five messages and their five markers.
            Servers.await("the group has no lag", () -> topics.offsetsOf("lag").equals(Map.of(0, 10L, 1, 0L)));
        }
    }

    @Test
    void aJournalResumesEachPartitionAndFindsNewOnes() throws Exception {
        JobOptions options = JobOptions.staged().journal(folder.resolve("journal"));
        KafkaInput latest = input.schema(N).startAtLatest().group("resumed");
        topics.send(topic, 0, json(0));
        try (Reader reader = new Reader(latest, options)) {
            topics.send(topic, 0, json(1));
            addPartitions(3);
            topics.send(topic, 2, json(2));
            reader.awaitRows(2);
            assertThat(reader.rows).containsExactlyInAnyOrder("1", "2");
            Servers.await(
                    "the group has the offsets",
                    () -> topics.offsetsOf("resumed").equals(Map.of(0, 2L, 1, 0L, 2, 1L)));
        }
        addPartitions(4);
        topics.send(topic, 1, json(3));
        topics.send(topic, 3, json(4));
        try (Reader reader = new Reader(latest.stopAtEnd(), options)) {
            reader.job.awaitEnd();
            assertThat(reader.rows).containsExactlyInAnyOrder("3", "4");
        }
    }

    @Test
    void aDeletedOffsetFailsTheJobUnlessItMayBeSkipped() throws Exception {
        JobOptions options = JobOptions.staged().journal(folder.resolve("journal"));
        KafkaInput typed = input.schema(N);
        topics.send(topic, 0, json(0));
        try (Reader reader = new Reader(typed, options)) {
            reader.awaitRows(1);
        }
        topics.send(topic, 0, json(1), json(2), json(3));
        deleteBefore(3);
        assertThatThrownBy(new Reader(typed, options).job::awaitEnd)
                .hasMessageContaining(
                        "partition 0 offset 1 was deleted before it was read, and the partition now starts at 3");
        try (Reader reader = new Reader(typed.skipDeleted(), options)) {
            reader.awaitRows(1);
            assertThat(reader.rows).containsExactly("3");
        }
    }

    @Test
    void aNewPartitionThatLostMessagesBeforeItWasSeenFailsTheJobToo() throws Exception {
        JobOptions options = JobOptions.staged().journal(folder.resolve("journal"));
        KafkaInput typed = input.schema(N);
        topics.send(topic, 0, json(0));
        try (Reader reader = new Reader(typed, options)) {
            reader.awaitRows(1);
        }
        addPartitions(3);
        topics.send(topic, 2, json(1), json(2));
        topics.admin()
                .deleteRecords(Map.of(new TopicPartition(topic, 2), RecordsToDelete.beforeOffset(1)))
                .all()
                .get();
        assertThatThrownBy(new Reader(typed.stopAtEnd(), options).job::awaitEnd)
                .hasMessageContaining("partition 2 offset 0 was deleted before it was read");
        Reader reader = new Reader(typed.stopAtEnd().skipDeleted(), options);
        reader.job.awaitEnd();
        assertThat(reader.rows).containsExactly("2");
    }

    @Test
    void aTopicThatWasMadeAgainIsNotTakenForTheOldOne() throws Exception {
        JobOptions options = JobOptions.staged().journal(folder.resolve("journal"));
        topics.send(topic, 0, json(0));
        Reader running = new Reader(input.schema(N), options);
        running.awaitRows(1);
        topics.admin().deleteTopics(Set.of(topic)).all().get();
        topics.create(topic, 2);
        assertThatThrownBy(running.job::awaitEnd).hasMessageContaining("was deleted and made again");
        assertThatThrownBy(() -> new Reader(input.schema(N), options)).hasMessageContaining("those of another source");
    }

    @Test
    void backPressureStopsTheFetchingAndLosesNothingOrSaysWhatWasDeletedMeanwhile() throws Exception {
        int count = 20_000;
        topics.send(
                topic,
                0,
                IntStream.range(0, count).mapToObj(KafkaInputTest::json).toArray(String[]::new));
        ClientSettings impatient = ClientSettings.of(
                Map.of("max.poll.interval.ms", "100", "max.partition.fetch.bytes", "1", "max.poll.records", "10"));
        for (boolean deletes : List.of(false, true)) {
            String group = "held-" + deletes;
            CompletableFuture<Boolean> released = new CompletableFuture<>();
            List<Long> seen = new CopyOnWriteArrayList<>();
            Pipeline pipeline = Pipeline.named("held");
            pipeline.input(
                            "in",
                            input.schema(N)
                                    .settings(impatient)
                                    .group(group)
                                    .stopAtEnd()
                                    .open())
                    .to(row -> {
                        if (seen.size() == 5) {
                            released.join();
                        }
                        seen.add(row.get(N.longField("n")));
                    });
            Job job = pipeline.start(JobOptions.staged().ringSlots(64));
            // A commit takes a second, which is ten times the interval that would end a member's session.
            Servers.await(
                    "it commits while it is held", () -> topics.offsetsOf(group).getOrDefault(0, 0L) == 6);
            if (deletes) {
                deleteBefore(count - 1);
            }
            released.complete(true);
            if (deletes) {
                assertThatThrownBy(job::awaitEnd).hasMessageContaining("was deleted before it was read");
            } else {
                job.awaitEnd();
                assertThat(seen).hasSize(count).isSorted().doesNotHaveDuplicates();
            }
        }
    }

    @Test
    void anEmptyPartitionGoesIdleAndAQuietTopicClosesItsWindows() throws Exception {
        topics.send(topic, 0, json(100), json(200), json(1100));
        List<String> counts = new CopyOnWriteArrayList<>();
        Pipeline pipeline = Pipeline.named("idle");
        pipeline.input(
                        "in",
                        input.schema(N).open(),
                        EventTime.of("n").in(TimeUnit.MILLISECONDS).idleAfter(ofMillis(200)))
                .keyBy()
                .window(tumbling(ofSeconds(1)))
                .aggregate(count().as("rows"))
                .to(row -> counts.add(String.valueOf(row.toMap().get("rows"))));
        try (Job job = pipeline.start(JobOptions.staged())) {
            Servers.await(
                    "both windows have fired",
                    () -> counts.size() == 2 || job.failure().isPresent());
            assertThat(counts).containsExactly("2", "1");
        }
    }

    @Test
    void aMisspeltTopicIsRefusedAndNotMade() throws Exception {
        assertThatThrownBy(() -> KafkaInput.of(broker.address(), topic + "s").open())
                .hasMessageContaining("there is no topic '" + topic + "s'")
                .hasMessageContaining("'" + topic + "'");
        assertThat(topics.admin().listTopics().names().get()).doesNotContain(topic + "s");
    }

    @Test
    void aClosedJobLeavesNoThreadBehind() throws Exception {
        new Reader(input.schema(N), JobOptions.staged()).close();
        Servers.await(
                "its threads have ended",
                () -> Thread.getAllStackTraces().keySet().stream()
                        .noneMatch(thread -> thread.getName().contains(topic)
                                || thread.getName().startsWith("millrace-reader")));
    }

    private void addPartitions(int total) throws Exception {
        topics.admin()
                .createPartitions(Map.of(topic, NewPartitions.increaseTo(total)))
                .all()
                .get();
    }

    private void deleteBefore(long offset) throws Exception {
        topics.admin()
                .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(offset)))
                .all()
                .get();
    }

    private static String json(int n) {
        return "{\"n\":" + n + "}";
    }

    private static List<String> listed(String servers, long timeoutMs) throws IOException {
        return io.millrace.connectors.kafka.internal.client.TopicList.list(
                servers, ClientSettings.none(), Duration.ofMillis(timeoutMs));
    }
}
