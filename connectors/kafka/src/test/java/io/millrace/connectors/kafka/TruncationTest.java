package io.millrace.connectors.kafka;

import static io.millrace.testservers.Topics.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.JobOptions;
import io.millrace.row.Schema;
import io.millrace.testservers.Broker;
import io.millrace.testservers.Servers;
import io.millrace.testservers.Topics;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Each test has a broker of its own, and tries several topics at once, since a restart is slow. */
@Timeout(300)
@Tag("slow")
class TruncationTest {
    private static final Schema N = Schema.builder().int64("n").build();

    @TempDir
    Path folder;

    private Broker broker;

    @BeforeEach
    void startBroker() throws Exception {
        broker = Broker.start();
    }

    @AfterEach
    void stopBroker() throws IOException {
        broker.close();
    }

    /** As when the power fails before the broker has flushed. */
    @Test
    void aLogThatLostItsTailIsFoundOutWhetherTheJobIsDownOrNot() throws Exception {
        List<String> cut = List.of("refilled", "level", "shorter", "unread", "running", "skipping", "upgraded");
        for (String topic : cut) {
            create(topic, 0, 1);
        }
        create("whole", 0, 1);
        long keptBytes = Files.size(segmentOf("whole"));
        for (String topic : cut) {
            send(topic, 2, 3);
        }
        for (String topic : List.of("refilled", "level", "shorter")) {
            read(input(topic), topic, "0", "1", "2", "3");
        }
        read(input("whole"), "whole", "0", "1");
        try (Reader old = new Reader(new WithoutEpochs(input("upgraded").open()), journal("upgraded"))) {
            old.awaitRows(4);
        }
        send("upgraded", 4);
        read(input("upgraded"), "upgraded", "4");
        try (Reader unread = new Reader(input("unread").startAtLatest().group("unread"), journal("unread"));
                Topics topics = broker.topics()) {
            Servers.await("it has begun", () -> !topics.offsetsOf("unread").isEmpty());
            assertThat(unread.rows).isEmpty();
        }
        Reader running = new Reader(input("running"), journal("running"));
        Reader skipping = new Reader(input("skipping").skipDeleted(), JobOptions.inline());
        running.awaitRows(4);
        skipping.awaitRows(4);

        broker.kill();
        for (String topic : cut) {
            try (FileChannel segment = FileChannel.open(segmentOf(topic), StandardOpenOption.WRITE)) {
                segment.truncate(keptBytes);
            }
        }
        broker.restart();
        for (String topic : List.of("refilled", "unread", "running", "skipping")) {
            send(topic, 12, 13, 14);
        }
        send("level", 12, 13);
        send("shorter", 12);
        send("upgraded", 12, 13, 14, 15);

        goesOnOnlyIfTold("refilled", 4, 2, "12", "13", "14");
        goesOnOnlyIfTold("level", 4, 2, "12", "13");
        goesOnOnlyIfTold("shorter", 4, 2, "12");
        goesOnOnlyIfTold("upgraded", 5, 2, "12", "13", "14", "15");
        goesOnOnlyIfTold("unread", 4, 2, "12", "13", "14");
        assertThatThrownBy(running.job::awaitEnd).hasMessageContaining("cut its log back to offset 2");
        goesOnOnlyIfTold("running", 4, 2, "12", "13", "14");
        try (skipping) {
            skipping.awaitRows(7);
            assertThat(skipping.rows).containsExactly("0", "1", "2", "3", "12", "13", "14");
        }
        aNewEpochOfNothingButMarkersIsNoCut("whole");
    }

    /** The restored cluster counts its epochs on from the backup's, and so uses those that the job has seen again. */
    @Test
    void aRestoredClusterIsFoundOutThoughItsEpochsAreNoHigher() throws Exception {
        for (String topic : List.of("same", "lower", "running", "whole")) {
            create(topic, 0, 1);
        }
        broker.backUp(folder.resolve("backup"));
        broker.restart();
        send("same", 2, 3);
        read(input("same"), "same", "0", "1", "2", "3");
        broker.restart();
        send("lower", 2, 3);
        send("running", 2, 3);
        read(input("lower"), "lower", "0", "1", "2", "3");
        try (Reader running = new Reader(input("running").skipDeleted(), JobOptions.staged());
                Reader whole = new Reader(input("whole"), JobOptions.staged())) {
            running.awaitRows(4);
            whole.awaitRows(2);

            broker.restore(folder.resolve("backup"));
            broker.restart();
            for (String topic : List.of("same", "lower", "running", "whole")) {
                send(topic, 12, 13, 14);
            }

            goesOnOnlyIfTold("same", 4, 2, "12", "13", "14");
            goesOnOnlyIfTold("lower", 4, 2, "12", "13", "14");
            running.awaitRows(7);
            assertThat(running.rows).containsExactly("0", "1", "2", "3", "12", "13", "14");
            whole.awaitRows(5);
            assertThat(whole.rows).containsExactly("0", "1", "12", "13", "14");
        }
    }

    /** The offset after them lies past the end of the last message's epoch. */
    private void aNewEpochOfNothingButMarkersIsNoCut(String topic) throws Exception {
        try (Topics topics = broker.topics();
                KafkaProducer<byte[], byte[]> producer = topics.producer(Map.of("transactional.id", topic));
                Reader reader = new Reader(input(topic).group(topic), journal(topic))) {
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>(topic, bytes("{\"n\":2}"))).get();
            producer.abortTransaction();
            Servers.await("it is past the marker", () -> topics.offsetsOf(topic).equals(Map.of(0, 4L)));
            assertThat(reader.rows).isEmpty();
        }
        send(topic, 4);
        read(input(topic), topic, "4");
    }

    /** The start is refused, its advice works, and the next start needs that no more. */
    private void goesOnOnlyIfTold(String topic, long readTo, long cutAt, String... rows) throws Exception {
        assertThatThrownBy(() -> new Reader(input(topic).stopAtEnd(), journal(topic)).job.awaitEnd(), topic)
                .hasMessageContaining("topic " + topic + " partition 0 was read up to offset " + readTo)
                .hasMessageContaining("cut its log back to offset " + cutAt)
                .hasMessageContaining("deleted=skip");
        try (Warnings warnings = new Warnings()) {
            read(input(topic).skipDeleted(), topic, rows);
            assertThat(warnings.has("going on from offset " + cutAt)).isTrue();
        }
        send(topic, 99);
        read(input(topic), topic, "99");
    }

    private void read(KafkaInput input, String topic, String... rows) throws Exception {
        try (Reader reader = new Reader(input, journal(topic))) {
            reader.awaitRows(rows.length);
            assertThat(reader.rows).as(topic).containsExactly(rows);
        }
    }

    private void create(String topic, int... numbers) throws Exception {
        try (Topics topics = broker.topics()) {
            topics.create(topic, 1);
        }
        send(topic, numbers);
    }

    /** One batch each, so that the same numbers always take the same bytes. */
    private void send(String topic, int... numbers) throws Exception {
        try (Topics topics = broker.topics();
                KafkaProducer<byte[], byte[]> producer = topics.producer(Map.of())) {
            for (int n : numbers) {
                producer.send(new ProducerRecord<>(topic, 0, 1000L, null, bytes("{\"n\":" + n + "}")))
                        .get();
            }
        }
    }

    private KafkaInput input(String topic) {
        return KafkaInput.of(broker.address(), topic).schema(N);
    }

    private JobOptions journal(String topic) {
        return JobOptions.staged().journal(folder.resolve(topic));
    }

    private Path segmentOf(String topic) {
        return broker.data().resolve(topic + "-0").resolve("00000000000000000000.log");
    }
}
