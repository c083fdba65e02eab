package io.millrace.connectors.kafka.internal;

import io.millrace.engine.PartitionedSource;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Takes a topic's messages from a consumer, and tells the job how each partition stands. The source's thread owns it. */
final class Fetcher {
    private static final Duration POLL = Duration.ofMillis(50);

    private final Topic topic;
    private final Reading reading;
    private final Cluster cluster;
    private final Cluster.Extent atStart;
    private final KafkaConsumer<byte[], byte[]> consumer;
    private final Watcher watcher;
    private final PartitionedSource.Reports reports;

    /** Past all that has been fetched, and past the markers of transactions too. */
    private final Map<Integer, Long> nextOffsets = new TreeMap<>();

    private final Set<Integer> ended = new HashSet<>();

    /** Past all that has been passed on, for any thread. */
    private volatile Map<Integer, Long> passed = Map.of();

    Fetcher(Topic topic, Reading reading, Session session, PartitionedSource.Reports reports) {
        this.topic = topic;
        this.reading = reading;
        this.cluster = session.cluster();
        this.atStart = session.extent();
        this.consumer = session.consumer();
        this.watcher = session.watcher();
        this.reports = reports;
    }

    /** Returns where each partition starts. One that the journal or the first look lacks is new, and is read whole. */
    Map<Integer, Long> begin(Map<Integer, Long> journaled, Map<Integer, Long> firstStarts) throws IOException {
        Map<Integer, Long> starts = cluster.beginnings(atStart.ends().size());
        for (Map.Entry<Integer, Long> start : starts.entrySet()) {
            Long resumed = journaled.get(start.getKey());
            if (resumed != null) {
                start.setValue(nearest(start.getKey(), resumed, start.getValue(), endOf(atStart, start.getKey())));
            } else if (journaled.isEmpty()) {
                start.setValue(Math.max(start.getValue(), firstStarts.getOrDefault(start.getKey(), 0L)));
            }
        }
        assign(starts);
        return starts;
    }

    /** The next messages, which may be none; null at the end. Call it once the last have all been passed on. */
    @Nullable
    List<ConsumerRecord<byte[], byte[]>> fetch() throws IOException {
        passed = Map.copyOf(nextOffsets);
        try {
            if (reading.stopsAtEnd() && endPartitions()) {
                return null;
            }
            Cluster.Extent extent = watcher.take();
            if (extent != null) {
                requireSame(extent);
                addPartitions(extent);
            }
            // The answer may be old by now, and messages that have come since overrule it.
            ConsumerRecords<byte[], byte[]> fetched = consumer.poll(POLL);
            List<ConsumerRecord<byte[], byte[]>> messages = take(fetched);
            if (extent != null) {
                report(extent, fetched.partitions());
            }
            return messages;
        } catch (OffsetOutOfRangeException e) {
            mend(e.offsetOutOfRangePartitions());
            return List.of();
        } catch (KafkaException e) {
            throw Errors.of(topic, e);
        }
    }

    /** Any thread may ask. */
    long unread() {
        Map<Integer, Long> ends = watcher.ends();
        return passed.entrySet().stream()
                .mapToLong(next -> Math.max(
                        0, Math.min(ends.getOrDefault(next.getKey(), 0L), stopOf(next.getKey())) - next.getValue()))
                .sum();
    }

    private List<ConsumerRecord<byte[], byte[]>> take(ConsumerRecords<byte[], byte[]> fetched) {
        List<ConsumerRecord<byte[], byte[]>> messages = new ArrayList<>(fetched.count());
        for (TopicPartition partition : fetched.partitions()) {
            int index = partition.partition();
            long end = stopOf(index);
            reports.behind(index, nextOffsetOf(index));
            long next = nextOffsetOf(index);
            for (ConsumerRecord<byte[], byte[]> message : fetched.records(partition)) {
                if (message.offset() < end) {
                    messages.add(message);
                }
                next = message.offset() + 1;
            }
            nextOffsets.put(index, Math.min(next, end));
        }
        fetched.nextOffsets()
                .forEach((partition, next) ->
                        nextOffsets.put(partition.partition(), Math.min(next.offset(), stopOf(partition.partition()))));
        return messages;
    }

    private void addPartitions(Cluster.Extent extent) throws IOException {
        if (!reading.stopsAtEnd() && extent.ends().size() > nextOffsets.size()) {
            Map<Integer, Long> added = cluster.beginnings(extent.ends().size());
            added.keySet().removeAll(nextOffsets.keySet());
            assign(added);
            added.forEach(reports::behind);
        }
    }

    /** All that are behind first, or one going idle could take the watermark past them. Nothing is said of those whose messages have yet to be passed on. */
    private void report(Cluster.Extent extent, Set<TopicPartition> fetched) {
        Map<Integer, Long> caughtUp = new HashMap<>();
        nextOffsets.forEach((partition, next) -> {
            if (ended.contains(partition) || fetched.contains(new TopicPartition(topic.name(), partition))) {
                return;
            }
            if (next < endOf(extent, partition)) {
                reports.behind(partition, next);
            } else {
                caughtUp.put(partition, next);
            }
        });
        caughtUp.forEach(reports::caughtUp);
    }

    /** Says whether all have ended. */
    private boolean endPartitions() {
        nextOffsets.forEach((partition, next) -> {
            if (next >= stopOf(partition) && ended.add(partition)) {
                consumer.pause(List.of(new TopicPartition(topic.name(), partition)));
                reports.ended(partition, next);
            }
        });
        return ended.size() == nextOffsets.size();
    }

    private void mend(Map<TopicPartition, Long> lost) throws IOException {
        Cluster.Extent extent = cluster.extent();
        requireSame(extent);
        Map<Integer, Long> beginnings = cluster.beginnings(extent.ends().size());
        for (Map.Entry<TopicPartition, Long> offset : lost.entrySet()) {
            int partition = offset.getKey().partition();
            long next = nearest(
                    partition, offset.getValue(), beginnings.getOrDefault(partition, 0L), endOf(extent, partition));
            if (next == offset.getValue()) {
                throw new IOException(
                        topic.place(partition, next)
                                + " is no longer the message that it was, since the broker has cut its log back: give a new journal folder");
            }
            consumer.seek(offset.getKey(), next);
            nextOffsets.put(partition, next);
        }
    }

    /** The offset itself if the partition has it. */
    private long nearest(int partition, long offset, long beginning, long end) throws IOException {
        if (offset >= beginning && offset <= end) {
            return offset;
        }
        String problem = topic.place(partition, offset)
                + (offset < beginning
                        ? " was deleted before it was read, and the partition now starts at " + beginning
                        : " is past the partition's end at " + end
                                + ", so the broker has lost messages that were read");
        if (!reading.skipsDeleted()) {
            throw new IOException(
                    problem + ": to go on without them, add deleted=skip to the address (KafkaInput.skipDeleted)");
        }
        Topic.LOG.log(
                System.Logger.Level.WARNING,
                problem + ": going on there"
                        + (offset < beginning ? ", past " + (beginning - offset) + " offsets" : ""));
        return offset < beginning ? beginning : end;
    }

    private void requireSame(Cluster.Extent extent) throws IOException {
        if (!extent.identity().equals(atStart.identity())) {
            throw new IOException(
                    topic
                            + " was deleted and made again while it was read, so its offsets mean something else: start afresh, with a new journal folder if there is one");
        }
    }

    private void assign(Map<Integer, Long> added) {
        nextOffsets.putAll(added);
        consumer.assign(nextOffsets.keySet().stream()
                .map(partition -> new TopicPartition(topic.name(), partition))
                .toList());
        added.forEach((partition, offset) -> consumer.seek(new TopicPartition(topic.name(), partition), offset));
    }

    private long nextOffsetOf(int partition) {
        return Objects.requireNonNull(nextOffsets.get(partition));
    }

    private long stopOf(int partition) {
        return reading.stopsAtEnd() ? endOf(atStart, partition) : Long.MAX_VALUE;
    }

    /** A broker may not have heard of a new partition yet. */
    private static long endOf(Cluster.Extent extent, int partition) {
        return extent.ends().getOrDefault(partition, Long.MAX_VALUE);
    }
}
