package io.millrace.connectors.kafka;

import static io.millrace.testservers.Topics.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.connectors.kafka.internal.client.TopicAddress;
import io.millrace.engine.ClientSettings;
import io.millrace.engine.JobOptions;
import io.millrace.row.Schema;
import io.millrace.testservers.Broker;
import io.millrace.testservers.Servers;
import io.millrace.testservers.Topics;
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
        Map<String, String> table = new HashMap<>();
        Reader.ofTable(input.settings(smallFetches).open(), JobOptions.staged())
                .rows
                .forEach(row -> table.put(row.substring(0, row.indexOf('|')), row));
        assertThat(table).isEqualTo(expected);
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
        assertThat(Reader.ofTable(input.open(), JobOptions.inline()).rows).containsExactly("a|4");

        // Its time rolls the segment, which the cleaner may then take.
        topics.send(List.of(message(0, 5000, "c", json("c", 6))));
        Servers.await("the log is compacted", () -> topics.lines(topic).size() <= 3);
        assertThat(Reader.ofTable(input.open(), JobOptions.inline()).rows).containsExactly("a|4", "c|6");
    }

    @Test
    void debeziumsDeletesCountAndOneWithNoKeyIsBad() throws Exception {
        topics.create(topic, 1);
        topics.send(List.of(
                message(0, 1, "1", "{\"after\":{\"id\":\"a\"},\"op\":\"c\"}"),
                message(0, 2, "2", "{\"after\":{\"id\":\"b\"},\"op\":\"c\"}"),
                message(0, 3, "1", "{\"before\":{\"id\":\"a\"},\"after\":null,\"op\":\"d\"}"),
                message(0, 4, null, "{\"source\":{},\"op\":\"t\"}")));
        Reader reader = Reader.ofTable(
                Reader.afterImagesIn(new TopicAddress(broker.address(), topic, ClientSettings.none())),
                JobOptions.staged());
        assertThat(reader.rows).containsExactly("b");
        assertThat(reader.bad).singleElement().asString().contains("offset 3: the event removes rows from the table");
    }

    @Test
    void itEndsWithoutBeingToldTo() throws Exception {
        topics.create(topic, 2);
        topics.send(topic, 1, json("a", 1));
        KafkaInput endless = KafkaInput.of(broker.address(), topic).schema(ROW);
        assertThat(Reader.ofTable(endless.open(), JobOptions.staged()).rows).containsExactly("a|1");
    }

    private ProducerRecord<byte[], byte[]> message(int partition, long timeMs, String key, String value) {
        return new ProducerRecord<>(
                topic, partition, timeMs, key == null ? null : bytes(key), value == null ? null : bytes(value));
    }

    private static String json(String id, int n) {
        return "{\"id\":\"" + id + "\",\"n\":" + n + "}";
    }
}
