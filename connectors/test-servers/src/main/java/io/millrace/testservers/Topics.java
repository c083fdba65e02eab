package io.millrace.testservers;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Fills and reads a broker's topics with nothing but Kafka's own clients. */
public final class Topics implements AutoCloseable {
    private final Map<String, Object> settings;
    private final Admin admin;

    public Topics(Map<String, Object> settings) {
        this.settings = settings;
        this.admin = Admin.create(settings);
    }

    public Admin admin() {
        return admin;
    }

    public void create(String topic, int partitions) throws Exception {
        create(topic, partitions, Map.of());
    }

    public void create(String topic, int partitions, Map<String, String> config) throws Exception {
        admin.createTopics(Set.of(new NewTopic(topic, Optional.of(partitions), Optional.empty()).configs(config)))
                .all()
                .get();
        Servers.await(
                "the broker has " + topic,
                () -> admin.listTopics().names().get().contains(topic));
        // A broker lists a topic before it leads it. A producer whose first batch is refused, and whose second is not,
        // can stall.
        for (int partition = 0; partition < partitions; partition++) {
            endOf(topic, partition);
        }
    }

    public KafkaProducer<byte[], byte[]> producer(Map<String, Object> more) {
        return new KafkaProducer<>(with(more), new ByteArraySerializer(), new ByteArraySerializer());
    }

    public void send(String topic, int partition, String... values) throws ExecutionException, InterruptedException {
        send(List.of(values).stream()
                .map(value -> new ProducerRecord<byte[], byte[]>(topic, partition, null, bytes(value)))
                .toList());
    }

    public void send(List<ProducerRecord<byte[], byte[]>> records) throws ExecutionException, InterruptedException {
        try (KafkaProducer<byte[], byte[]> producer = producer(Map.of())) {
            List<Future<RecordMetadata>> sent =
                    records.stream().map(producer::send).toList();
            for (Future<RecordMetadata> each : sent) {
                each.get();
            }
        }
    }

    /** It reads committed records from the earliest on. The broker holds each of its fetches for up to so long. */
    public KafkaConsumer<byte[], byte[]> consumer(int fetchWaitMs) {
        return new KafkaConsumer<>(
                with(Map.of(
                        "isolation.level", "read_committed",
                        "allow.auto.create.topics", "false",
                        "auto.offset.reset", "earliest",
                        "fetch.max.wait.ms", fetchWaitMs)),
                new ByteArrayDeserializer(),
                new ByteArrayDeserializer());
    }

    /** Gives every committed record so far, in order within each partition. */
    public void read(String topic, Consumer<ConsumerRecord<byte[], byte[]>> each) {
        try (KafkaConsumer<byte[], byte[]> consumer = consumer(10)) {
            consumer.assign(consumer.partitionsFor(topic).stream()
                    .map(partition -> new TopicPartition(topic, partition.partition()))
                    .toList());
            Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
            while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
                consumer.poll(Duration.ofMillis(20)).forEach(each);
            }
        }
    }

    /** The committed values so far, each after its key and a space if it has one. */
    public List<String> lines(String topic) {
        List<String> lines = new ArrayList<>();
        read(
                topic,
                record -> lines.add((record.key() == null ? "" : text(record.key()) + " ")
                        + (record.value() == null ? "null" : text(record.value()))));
        return lines;
    }

    /** A partition's high watermark. */
    public long endOf(String topic, int partition) throws ExecutionException, InterruptedException {
        TopicPartition wanted = new TopicPartition(topic, partition);
        return admin.listOffsets(Map.of(wanted, OffsetSpec.latest()))
                .partitionResult(wanted)
                .get()
                .offset();
    }

    /** A group's offsets by partition, as lag tools see them. */
    public Map<Integer, Long> offsetsOf(String group) throws ExecutionException, InterruptedException {
        Map<Integer, Long> offsets = new TreeMap<>();
        admin.listConsumerGroupOffsets(group)
                .partitionsToOffsetAndMetadata()
                .get()
                .forEach((partition, offset) -> offsets.put(partition.partition(), offset.offset()));
        return offsets;
    }

    public static byte[] bytes(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    public static String text(byte[] bytes) {
        return new String(bytes, StandardCharsets.UTF_8);
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }

    private Map<String, Object> with(Map<String, Object> more) {
        Map<String, Object> all = new HashMap<>(settings);
        all.putAll(more);
        return all;
    }
}
