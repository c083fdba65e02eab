package io.millrace.connectors.kafka.internal.client;

import io.millrace.connectors.kafka.internal.avro.Registry;
import io.millrace.engine.ClientSettings;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** Makes Kafka's clients from a user's settings. One file may serve other programs too, so what is Millrace's to decide is overridden, not refused. */
public final class KafkaClients {
    private static final Map<String, String> FOR_READING = Map.of(
            "isolation.level", "read_committed",
            "enable.auto.commit", "false",
            "auto.offset.reset", "none",
            "allow.auto.create.topics", "false");

    private static final Map<String, String> FOR_WRITING = Map.of("acks", "all", "enable.idempotence", "true");

    private static final Set<String> NEVER_PASSED = Set.of(
            TopicAddress.GROUP,
            "group.instance.id",
            "group.protocol",
            "transactional.id",
            "key.serializer",
            "value.serializer",
            "key.deserializer",
            "value.deserializer");

    /** Kafka's own are up to two minutes, for which an outage would go unseen. They have to fit each other, so a user who sets one gets none of these. */
    private static final Map<String, String> TIMEOUTS = Map.of(
            "request.timeout.ms", "10000",
            "default.api.timeout.ms", "10000",
            "delivery.timeout.ms", "15000",
            "max.block.ms", "15000");

    private static final Map<String, String> DEFAULTS =
            Map.of("enable.metrics.push", "false", "max.poll.records", "10000", "batch.size", "65536");

    private KafkaClients() {}

    static Admin admin(String servers, ClientSettings given) {
        return Admin.create(settings(servers, given, Map.of()));
    }

    /** With no group it is no member of any, and so has no session to lose. */
    public static KafkaConsumer<byte[], byte[]> consumer(TopicAddress topic, @Nullable String group) {
        Map<String, Object> settings = settings(topic.servers(), topic.settings(), FOR_READING);
        if (group != null) {
            settings.put(TopicAddress.GROUP, group);
        }
        return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    /** For a look at a log that no open transaction holds up. What it reads never becomes a row. */
    public static KafkaConsumer<byte[], byte[]> uncommittedConsumer(TopicAddress topic) {
        Map<String, Object> settings = settings(topic.servers(), topic.settings(), FOR_READING);
        settings.put("isolation.level", "read_uncommitted");
        return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    public static KafkaProducer<byte[], byte[]> producer(TopicAddress topic, @Nullable String transactionalId) {
        Map<String, Object> settings = settings(topic.servers(), topic.settings(), FOR_WRITING);
        if (transactionalId != null) {
            settings.put("transactional.id", transactionalId);
        }
        return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** Where a poll has left each partition that it moved. A user's interceptor may have dropped what the poll itself said. */
    public static Map<TopicPartition, OffsetAndMetadata> nextOffsets(ConsumerRecords<byte[], byte[]> fetched) {
        Map<TopicPartition, OffsetAndMetadata> next = new HashMap<>(fetched.nextOffsets());
        for (TopicPartition partition : fetched.partitions()) {
            List<ConsumerRecord<byte[], byte[]>> messages = fetched.records(partition);
            if (!messages.isEmpty()) {
                ConsumerRecord<byte[], byte[]> last = messages.get(messages.size() - 1);
                next.putIfAbsent(partition, new OffsetAndMetadata(last.offset() + 1, last.leaderEpoch(), ""));
            }
        }
        return next;
    }

    public static void warnOfOverrides(TopicAddress topic, boolean reads) {
        (reads ? FOR_READING : FOR_WRITING).forEach((name, value) -> {
            String given = topic.settings().values().getOrDefault(name, value);
            if (!given.equalsIgnoreCase(value) && !(name.equals("acks") && given.equals("-1"))) {
                TopicAddress.LOG.log(
                        System.Logger.Level.WARNING,
                        topic + " is " + (reads ? "read" : "written") + " with " + name + "=" + value + ", not "
                                + given);
            }
        });
    }

    /** Without waiting for the server. An interrupt would leave the client half closed, and is kept for the caller. */
    public static void close(
            @Nullable Admin admin, @Nullable KafkaConsumer<?, ?> consumer, @Nullable KafkaProducer<?, ?> producer) {
        boolean interrupted = Thread.interrupted();
        try {
            if (admin != null) {
                admin.close(Duration.ZERO);
            }
            if (producer != null) {
                producer.close(Duration.ZERO);
            }
            if (consumer != null) {
                consumer.close(CloseOptions.timeout(Duration.ZERO));
            }
        } catch (InterruptException meanwhile) {
            interrupted = true;
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private static Map<String, Object> settings(String servers, ClientSettings own, Map<String, String> fixed) {
        Map<String, String> given = own.values();
        Map<String, Object> settings = new HashMap<>(DEFAULTS);
        if (Collections.disjoint(given.keySet(), TIMEOUTS.keySet())) {
            settings.putAll(TIMEOUTS);
        }
        settings.putAll(given);
        settings.keySet().removeIf(name -> NEVER_PASSED.contains(name) || Registry.isItsSetting(name));
        settings.putAll(fixed);
        settings.put("bootstrap.servers", servers);
        return settings;
    }
}
