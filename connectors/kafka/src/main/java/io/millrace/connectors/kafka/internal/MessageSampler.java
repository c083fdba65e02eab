package io.millrace.connectors.kafka.internal;

import io.millrace.connectors.kafka.internal.client.ClusterClient;
import io.millrace.connectors.kafka.internal.client.KafkaClients;
import io.millrace.connectors.kafka.internal.client.KafkaErrors;
import io.millrace.connectors.kafka.internal.client.TopicAddress;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** Finds a message to take types from: the first that will be read or, failing that, one of the last that won't, or one that has yet to be committed. */
final class MessageSampler {
    private static final Duration POLL = Duration.ofMillis(100);
    private static final int POLLS_PER_CHECK = 10;
    private static final int LOOK_BACK_OFFSETS = 100;
    private static final int MAX_RECENT = 2000;
    private static final int MAX_UNREADABLE = 10_000;

    private final TopicAddress topic;
    private final ClusterClient cluster;
    private final Map<Integer, Long> starts;
    private final ClusterClient.Extent extent;
    private final boolean isEndless;
    private int unreadable;

    interface Visitor {
        void visit(ConsumerRecord<byte[], byte[]> message) throws IOException;
    }

    /** Gives nothing for a message that it can't read. */
    interface Reader<T> {
        Optional<T> read(ConsumerRecord<byte[], byte[]> message) throws IOException;

        /** Whether a message's value stands for no value, and so is passed over as a tombstone is. */
        default boolean isEmpty(ConsumerRecord<byte[], byte[]> message) {
            return false;
        }
    }

    MessageSampler(
            TopicAddress topic,
            ClusterClient cluster,
            Map<Integer, Long> starts,
            ClusterClient.Extent extent,
            boolean isEndless) {
        this.topic = topic;
        this.cluster = cluster;
        this.starts = starts;
        this.extent = extent;
        this.isEndless = isEndless;
    }

    /** If it {@code waits}, a topic that has no message at all is watched until one comes. */
    <T> Optional<T> first(Reader<T> reader, boolean waits) throws IOException {
        KafkaConsumer<byte[], byte[]> consumer = null;
        try {
            consumer = KafkaClients.consumer(topic, null);
            Optional<T> found = scan(consumer, starts, extent.stableEnds(), reader);
            if (found.isEmpty()) {
                Map<Integer, Long> until = new TreeMap<>(starts);
                until.replaceAll((partition, start) ->
                        Math.min(start, extent.stableEnds().getOrDefault(partition, 0L)));
                Map<Integer, Long> earlier = cluster.beginnings(starts.size());
                earlier.replaceAll(
                        (partition, first) -> Math.max(first, until.getOrDefault(partition, 0L) - LOOK_BACK_OFFSETS));
                found = scan(consumer, earlier, until, reader);
            }
            if (found.isEmpty() && !extent.stableEnds().equals(extent.ends())) {
                found = behindOpenTransactions(reader);
            }
            return found.isEmpty() && waits && isEndless && unreadable == 0 ? await(consumer, reader) : found;
        } catch (KafkaException e) {
            throw KafkaErrors.of(topic, e);
        } finally {
            KafkaClients.close(null, consumer, null);
        }
    }

    ClusterClient cluster() {
        return cluster;
    }

    /** The last committed messages of each partition, oldest first. */
    List<ConsumerRecord<byte[], byte[]>> recent() throws IOException {
        List<ConsumerRecord<byte[], byte[]>> messages = new ArrayList<>();
        visitLast(Math.min(MAX_RECENT, LOOK_BACK_OFFSETS * extent.stableEnds().size()), messages::add);
        messages.sort(Comparator.comparingLong(ConsumerRecord::timestamp));
        return messages;
    }

    /** Shows about so many committed messages at most: the last of each partition, in its order. */
    void visitLast(int count, Visitor visitor) throws IOException {
        KafkaConsumer<byte[], byte[]> consumer = null;
        try {
            consumer = KafkaClients.consumer(topic.with(MessageFetcher.BRIEF_FETCHES), null);
            visitLast(consumer, count, visitor);
        } catch (KafkaException e) {
            throw KafkaErrors.of(topic, e);
        } finally {
            KafkaClients.close(null, consumer, null);
        }
    }

    private void visitLast(KafkaConsumer<byte[], byte[]> consumer, int count, Visitor visitor) throws IOException {
        Map<TopicPartition, Long> ends = new HashMap<>();
        extent.stableEnds().forEach((index, end) -> ends.put(new TopicPartition(topic.name(), index), end));
        // A transaction's marker has an offset too.
        int each = Math.max(2, count / ends.size());
        Map<Integer, Long> beginnings = cluster.beginnings(ends.size());
        consumer.assign(ends.keySet());
        ends.forEach((partition, end) ->
                consumer.seek(partition, Math.max(beginnings.getOrDefault(partition.partition(), 0L), end - each)));
        for (int polls = 1; ; polls++) {
            List<TopicPartition> done = ends.entrySet().stream()
                    .filter(end -> consumer.position(end.getKey()) >= end.getValue())
                    .map(Map.Entry::getKey)
                    .toList();
            if (done.size() == ends.size()) {
                return;
            }
            consumer.pause(done);
            for (ConsumerRecord<byte[], byte[]> message : consumer.poll(POLL)) {
                if (message.offset() < extent.stableEnds().getOrDefault(message.partition(), 0L)) {
                    visitor.visit(message);
                }
            }
            if (polls % POLLS_PER_CHECK == 0) {
                cluster.extent();
            }
        }
    }

    /** Not waiting for their end, since a server asks for the types while it checks a pipeline. */
    private <T> Optional<T> behindOpenTransactions(Reader<T> reader) throws IOException {
        KafkaConsumer<byte[], byte[]> consumer = KafkaClients.uncommittedConsumer(topic);
        try {
            return scan(consumer, extent.stableEnds(), extent.ends(), reader);
        } finally {
            KafkaClients.close(null, consumer, null);
        }
    }

    private <T> Optional<T> await(KafkaConsumer<byte[], byte[]> consumer, Reader<T> reader) throws IOException {
        TopicAddress.LOG.log(
                System.Logger.Level.WARNING,
                topic + " is empty: waiting for a message to take the types from, which a schema would give at once");
        Map<Integer, Long> from = extent.stableEnds();
        Optional<T> found = Optional.empty();
        while (found.isEmpty() && unreadable == 0) {
            LockSupport.parkNanos(POLL.toNanos());
            Map<Integer, Long> to = cluster.extent().stableEnds();
            found = scan(consumer, from, to, reader);
            from = to;
        }
        return found;
    }

    /** One partition after another, so that the same topic always gives the same message. */
    private <T> Optional<T> scan(
            KafkaConsumer<byte[], byte[]> consumer, Map<Integer, Long> from, Map<Integer, Long> to, Reader<T> reader)
            throws IOException {
        for (Map.Entry<Integer, Long> end : new TreeMap<>(to).entrySet()) {
            TopicPartition partition = new TopicPartition(topic.name(), end.getKey());
            consumer.assign(List.of(partition));
            consumer.seek(partition, from.getOrDefault(end.getKey(), 0L));
            for (int polls = 1; consumer.position(partition) < end.getValue() && unreadable < MAX_UNREADABLE; polls++) {
                for (ConsumerRecord<byte[], byte[]> message : consumer.poll(POLL)) {
                    Optional<T> found = read(message, reader);
                    if (found.isPresent()) {
                        return found;
                    }
                }
                if (polls % POLLS_PER_CHECK == 0) {
                    cluster.extent(); // It fails where the broker is unavailable, which a poll never does.
                }
            }
        }
        return Optional.empty();
    }

    private <T> Optional<T> read(ConsumerRecord<byte[], byte[]> message, Reader<T> reader) throws IOException {
        if (message.value() == null || reader.isEmpty(message)) {
            return Optional.empty();
        }
        Optional<T> found = reader.read(message);
        unreadable += found.isEmpty() ? 1 : 0;
        return found;
    }
}
