package io.millrace.connectors.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.connectors.kafka.internal.TopicDestination;
import io.millrace.connectors.kafka.internal.client.TopicAddress;
import io.millrace.engine.Changes;
import io.millrace.engine.ClientSettings;
import io.millrace.engine.Destination;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.JournalOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.engine.RowStream;
import io.millrace.engine.UnavailableException;
import io.millrace.row.BadRowException;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import io.millrace.testservers.Broker;
import io.millrace.testservers.Servers;
import io.millrace.testservers.Topics;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(SharedBroker.class)
class KafkaOutputTest {
    private static final Schema SCHEMA =
            Schema.builder().int64("n").string("text").build();
    private static final ClientSettings IMPATIENT = ClientSettings.of(Map.of(
            "request.timeout.ms",
            "1500",
            "default.api.timeout.ms",
            "1500",
            "delivery.timeout.ms",
            "2000",
            "max.block.ms",
            "2000"));

    @TempDir
    Path folder;

    private Broker broker;
    private Topics topics;
    private String topic;
    private KafkaOutput output;

    @BeforeEach
    void nameTopic(Broker shared, Topics itsTopics, TestInfo test) {
        broker = shared;
        topics = itsTopics;
        topic = test.getTestMethod().orElseThrow().getName();
        output = KafkaOutput.of(broker.address(), topic);
    }

    @Test
    void rowsBecomeJsonOrRawValuesUnderTheirKeys() {
        for (KafkaOutput each : List.of(
                output,
                output.key("TEXT"),
                output.key("text", "n"),
                output.key("n").format(KafkaFormat.RAW))) {
            write(each, JobOptions.inline(), "a\"b", null);
        }
        assertThat(topics.lines(topic))
                .containsExactly(
                        "{\"n\":1,\"text\":\"a\\\"b\"}",
                        "{\"n\":2,\"text\":null}",
                        "a\"b {\"n\":1,\"text\":\"a\\\"b\"}",
                        "{\"n\":2,\"text\":null}",
                        "{\"text\":\"a\\\"b\",\"n\":1} {\"n\":1,\"text\":\"a\\\"b\"}",
                        "{\"text\":null,\"n\":2} {\"n\":2,\"text\":null}",
                        "1 a\"b",
                        "2 null");
        assertThatThrownBy(() -> write(output.key("txt"), JobOptions.inline()))
                .hasMessageContaining("there is no field 'txt'");
    }

    @Test
    void aFieldNamedKafkaKeyKeysTheMessageAndStaysOutOfItsValue() throws Exception {
        String from = topic + "From";
        topics.create(from, 1);
        topics.send(List.of(
                new ProducerRecord<>(from, Topics.bytes("k"), Topics.bytes("{\"n\":1}")),
                new ProducerRecord<>(from, Topics.bytes("{\"n\":2}"))));
        KafkaInput input = KafkaInput.of(broker.address(), from).stopAtEnd();

        copy(input.alsoRead("kafka_key"), output);
        copy(input.schema(Schema.builder().bytes("kafka_key").build()), output.key("kafka_key"));
        copy(input.alsoRead("kafka_key"), output.key("n"));

        assertThat(topics.lines(topic))
                .containsExactly(
                        "k {\"n\":1}",
                        "{\"n\":2}",
                        "k {}",
                        "{}",
                        "1 {\"n\":1,\"kafka_key\":\"k\"}",
                        "2 {\"n\":2,\"kafka_key\":null}");
    }

    @Test
    void theNextProducerOfAWriterLearnsItsPositionAndFencesTheLast() throws Exception {
        topics.create(topic, 1);
        Destination first = destination();
        Destination second = destination();
        assertThat(first.connect(SCHEMA, "w")).isNull();
        first.write(List.of(row(1)), "one");
        assertThat(second.connect(SCHEMA, "w")).isEqualTo("one");
        assertThatThrownBy(() -> first.write(List.of(row(2)), "two")).isInstanceOf(UnavailableException.class);
        first.disconnect();

        Iterable<Row> cutOff = () -> Stream.iterate(3L, n -> n + 1)
                .map(n -> n < 20_000 ? row(n) : (Row) List.of().get(0))
                .iterator();
        assertThatThrownBy(() -> second.write(cutOff, "never")).isInstanceOf(IndexOutOfBoundsException.class);
        second.disconnect();
        assertThat(first.connect(SCHEMA, "w")).isEqualTo("one");
        first.write(List.of(row(4)), "four");
        first.disconnect();
        Servers.await("the commit shows", () -> topics.lines(topic).size() > 1);
        assertThat(topics.lines(topic)).containsExactly(line(1), line(4));
    }

    @Test
    @SuppressWarnings("removal") // Its successor needs a consumer.
    void aPositionThatAHangingTransactionHidesIsNotGuessed() throws Exception {
        topics.create(topic, 1);
        Destination destination = new TopicDestination(
                new TopicAddress(broker.address(), topic, IMPATIENT), List.of(), false, KafkaTimestamp.AUTO);
        try (KafkaProducer<byte[], byte[]> other = topics.producer(Map.of("transactional.id", topic))) {
            other.initTransactions();
            other.beginTransaction();
            other.sendOffsetsToTransaction(
                    Map.of(new TopicPartition(topic, 0), new OffsetAndMetadata(0, "pending")),
                    new ConsumerGroupMetadata("hidden"));
            assertThatThrownBy(() -> destination.connect(SCHEMA, "hidden"))
                    .isInstanceOf(UnavailableException.class)
                    .hasMessageContaining("find-hanging");
            destination.disconnect();
            other.commitTransaction();
        }
        assertThat(destination.connect(SCHEMA, "hidden")).isEqualTo("pending");
        destination.disconnect();
    }

    @Test
    void aRowThatIsTooLargeIsNamedAndCanBeSkipped() throws Exception {
        topics.create(topic, 1, Map.of("max.message.bytes", "100000"));
        JournalOptions journal = JournalOptions.in(folder.resolve("journal"));
        assertThatThrownBy(() ->
                        write(output, JobOptions.staged().journal(journal), null, null, "x".repeat(200_000), null))
                .hasMessageContaining("failed at sequence 3")
                .hasMessageContaining("won't take the row");
        write(output, JobOptions.staged().journal(journal.skipOutput("out", 3)), null, null, "", null);
        Servers.await("the commit shows", () -> topics.lines(topic).size() > 2);
        assertThat(topics.lines(topic)).containsExactly(line(1), line(2), line(4));
    }

    @Test
    void aNullKeyForACompactedTopicIsNamedAndCanBeSkipped() throws Exception {
        topics.create(topic, 2, Map.of("cleanup.policy", "compact"));
        KafkaOutput keyed = output.key("text").format(KafkaFormat.RAW);
        JournalOptions journal = JournalOptions.in(folder.resolve("journal"));
        String[] keys = {"a", "b", "c", "d", "e", null, "f", "g"};

        assertThatThrownBy(() -> write(keyed, JobOptions.staged().journal(journal), keys))
                .hasMessageContaining("failed at sequence 6")
                .hasMessageContaining("won't take the row: Compacted topic cannot accept message without key")
                .hasMessageContaining("give each a key");
        write(keyed, JobOptions.staged().journal(journal.skipOutput("out", 6)), keys);

        Servers.await("the commit shows", () -> topics.lines(topic).size() > 6);
        assertThat(topics.lines(topic)).containsExactlyInAnyOrder("a 1", "b 2", "c 3", "d 4", "e 5", "f 7", "g 8");
    }

    @Test
    void theRecordsOwnErrorWinsOverThatOfItsBatch() throws Exception {
        topics.create(topic, 1, Map.of("cleanup.policy", "compact"));
        ClientSettings oneBatch = ClientSettings.of(Map.of("linger.ms", "2000"));
        Destination destination = new TopicDestination(
                new TopicAddress(broker.address(), topic, oneBatch), List.of("text"), false, KafkaTimestamp.AUTO);
        List<Row> rows = List.of(SCHEMA.newRow().set(SCHEMA.stringField("text"), "a"), row(2));

        for (String writer : Arrays.asList(null, topic)) {
            destination.connect(SCHEMA, writer);
            assertThatThrownBy(() -> destination.write(rows, writer))
                    .isInstanceOf(BadRowException.class)
                    .hasMessageContaining("without key");
            destination.disconnect();
        }
    }

    @Test
    void aTablesChangesAreUpsertsAndTombstones() {
        Schema table = Schema.builder().string("kafka_key").int64("n").build();
        Schema schema = Changes.tableOf(table);
        Changes changes = Changes.of(schema).orElseThrow();
        Pipeline pipeline = Pipeline.named("changes");
        RowStream rows = pipeline.input("in", schema);
        rows.to(output.sink());
        rows.to(KafkaOutput.of(broker.address(), topic + "Raw")
                .format(KafkaFormat.RAW)
                .sink());
        rows.to(KafkaOutput.of(broker.address(), topic + "ByN").key("N").sink());
        try (Job job = pipeline.start(JobOptions.inline())) {
            Publisher publisher = job.publisher("in");
            for (int n = 1; n <= 2; n++) {
                changes.update(
                        publisher
                                .row()
                                .set(schema.stringField("kafka_key"), "k")
                                .set(schema.longField("n"), n),
                        "id");
                publisher.publish();
            }
            changes.delete(publisher.row(), "id");
            publisher.publish();
        }

        assertThat(topics.lines(topic)).containsExactly("k {\"n\":1}", "k {\"n\":2}", "k null");
        assertThat(topics.lines(topic + "Raw")).containsExactly("k 1", "k 2", "k null");
        assertThat(topics.lines(topic + "ByN"))
                .containsExactlyInAnyOrder(
                        "1 {\"kafka_key\":\"k\",\"n\":1}", "1 null", "2 {\"kafka_key\":\"k\",\"n\":2}", "2 null")
                .endsWith("2 null");

        Pipeline again = Pipeline.named("changes");
        again.input("in", schema).to(output.sink());
        assertThatThrownBy(() -> again.start(JobOptions.inline())).hasMessageContainingAll(topic, "has rows already");
    }

    @Test
    @Tag("slow")
    void aBrokerThatGoesAwayIsWaitedForOrFailsTheJobAndNothingIsLostOrRepeated() throws Exception {
        String source = topic + "Source";
        List<String> lines =
                LongStream.range(0, 3000).mapToObj(KafkaOutputTest::line).toList();
        topics.create(source, 1);
        topics.send(source, 0, lines.subList(0, 1000).toArray(String[]::new));
        topics.create(topic, 1);
        topics.create(topic + "Hasty", 1);
        JobOptions hasty = JobOptions.staged().journal(folder.resolve("hasty")).retryFor(Duration.ofMillis(1));
        try (Job patient = copy(source, topic, JobOptions.staged().journal(folder.resolve("patient")))) {
            Job failing = copy(source, topic + "Hasty", hasty);
            Servers.await("it is under way", () -> !topics.lines(topic).isEmpty());
            broker.kill();
            assertThatThrownBy(failing::awaitEnd).hasMessageContaining("can't reach kafka://" + broker.address());
            Servers.await(
                    "both ends have noticed",
                    () -> Stream.of("in", "out")
                            .map(patient.metrics()::step)
                            .allMatch(
                                    step -> step.retries() > 0 && !step.outage().isZero()));
            broker.restart();
            topics.send(source, 0, lines.subList(1000, 3000).toArray(String[]::new));
            Servers.await(
                    "all has been copied",
                    () -> topics.lines(topic).size() >= 3000
                            || patient.failure().isPresent());
            assertThat(patient.metrics().step("in").outage()).isZero();
        }
        try (Job again = copy(source, topic + "Hasty", hasty.retryFor(Duration.ofMinutes(1)))) {
            Servers.await(
                    "all has been copied",
                    () -> topics.lines(topic + "Hasty").size() >= 3000
                            || again.failure().isPresent());
        }
        assertThat(topics.lines(topic)).isEqualTo(lines);
        assertThat(topics.lines(topic + "Hasty")).isEqualTo(lines);
    }

    private Job copy(String from, String to, JobOptions options) throws Exception {
        Pipeline pipeline = Pipeline.named("copy");
        pipeline.input(
                        "in",
                        KafkaInput.of(broker.address(), from)
                                .settings(IMPATIENT)
                                .schema(SCHEMA)
                                .open())
                .rateLimit(500)
                .to(
                        "out",
                        KafkaOutput.of(broker.address(), to).settings(IMPATIENT).sink());
        return pipeline.start(options);
    }

    private static void copy(KafkaInput from, KafkaOutput to) throws Exception {
        Pipeline pipeline = Pipeline.named("copy");
        pipeline.input("in", from.open()).to(to.sink());
        pipeline.start(JobOptions.staged()).awaitEnd();
    }

    private Destination destination() {
        return new TopicDestination(
                new TopicAddress(broker.address(), topic, ClientSettings.none()),
                List.of(),
                false,
                KafkaTimestamp.AUTO);
    }

    private static void write(KafkaOutput target, JobOptions options, String... texts) {
        Pipeline pipeline = Pipeline.named("writer");
        pipeline.input("in", SCHEMA).to("out", target.sink());
        try (Job job = pipeline.start(options)) {
            Publisher publisher = job.publisher("in");
            for (int n = (int) publisher.lastPosition().orElse(0) + 1; n <= texts.length; n++) {
                publisher.row().set(SCHEMA.longField("n"), n).set(SCHEMA.stringField("text"), texts[n - 1]);
                publisher.publish(n);
            }
        }
    }

    private static Row row(long n) {
        return SCHEMA.newRow().set(SCHEMA.longField("n"), n);
    }

    private static String line(long n) {
        return "{\"n\":" + n + ",\"text\":null}";
    }
}
