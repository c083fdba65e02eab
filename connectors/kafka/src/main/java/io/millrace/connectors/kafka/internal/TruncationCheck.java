package io.millrace.connectors.kafka.internal;

import io.millrace.connectors.kafka.internal.client.ClusterClient;
import io.millrace.connectors.kafka.internal.client.KafkaClients;
import io.millrace.connectors.kafka.internal.client.KafkaErrors;
import io.millrace.connectors.kafka.internal.client.PartitionPosition;
import io.millrace.connectors.kafka.internal.client.ReadPlan;
import io.millrace.connectors.kafka.internal.client.TopicAddress;
import io.millrace.engine.PartitionedSource.Epoch;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Checks that partitions still go on from where they were read to. One thread owns it.
 *
 * <p>A log that is cut back gets a new leader epoch at the cut, so its leader can say where the epoch that was read now ends. But a cluster
 * that is restored from a backup gives out the same numbers again, and there only the first message that was read of the epoch tells.
 */
final class TruncationCheck implements Closeable {
    private static final Duration POLL = Duration.ofMillis(50);
    private static final int MAX_EMPTY_POLLS = 200;

    private final TopicAddress topic;
    private final ReadPlan reading;
    private final ClusterClient cluster;
    private final ClusterClient.Extent extent;
    private @Nullable KafkaConsumer<byte[], byte[]> probe;

    /** The extent has to be newer than all that was read. */
    TruncationCheck(TopicAddress topic, ReadPlan reading, ClusterClient cluster, ClusterClient.Extent extent) {
        this.topic = topic;
        this.reading = reading;
        this.cluster = cluster;
        this.extent = extent;
    }

    /**
     * Where each partition goes on. One that had no epoch, or has had to move, gets its leader's.
     *
     * @param refused the partitions in which a broker has said that it has no such offset
     */
    Map<Integer, PartitionPosition> check(Map<Integer, PartitionPosition> places, Set<Integer> refused)
            throws IOException {
        Map<Integer, Long> beginnings = cluster.beginnings(extent.ends().size());
        Map<Integer, PartitionPosition> checked = new TreeMap<>(places);
        checked.keySet().retainAll(beginnings.keySet());
        try {
            Map<Integer, ConsumerRecord<byte[], byte[]>> impostors = impostors(checked, beginnings);
            for (Map.Entry<Integer, PartitionPosition> each : checked.entrySet()) {
                int index = each.getKey();
                PartitionPosition place = each.getValue();
                long beginning = beginnings.getOrDefault(index, 0L);
                long offset = place.offset() < beginning
                        ? afterDeletion(index, place.offset(), beginning)
                        : Math.max(beginning, afterCut(index, place, impostors.get(index), refused.contains(index)));
                int number = (int) place.epoch().number();
                if (offset != place.offset()
                        || number > extent.epochOf(index)
                        || place.epoch().equals(PartitionPosition.UNKNOWN)) {
                    each.setValue(new PartitionPosition(
                            offset, new Epoch(extent.epochOf(index), offset, PartitionPosition.NO_CHECKSUM)));
                }
            }
        } catch (KafkaException e) {
            throw KafkaErrors.of(topic, e);
        }
        places.forEach(checked::putIfAbsent);
        return checked;
    }

    @Override
    public void close() {
        KafkaClients.close(null, probe, null);
    }

    private long afterDeletion(int index, long offset, long beginning) throws IOException {
        String problem = topic.place(index, offset)
                + " was deleted before it was read, and the partition now starts at " + beginning;
        if (!reading.skipsDeleted()) {
            throw new IOException(
                    problem + ": to go on without them, add deleted=skip to the address (KafkaInput.skipDeleted)");
        }
        TopicAddress.LOG.log(
                System.Logger.Level.WARNING, problem + ": going on there, past " + (beginning - offset) + " offsets");
        return beginning;
    }

    private long afterCut(
            int index, PartitionPosition place, @Nullable ConsumerRecord<byte[], byte[]> impostor, boolean wasRefused)
            throws IOException {
        int read = (int) place.epoch().number();
        int leaders = extent.epochOf(index);
        long cut = Math.min(place.offset(), extent.endOf(index));
        if (read != leaders && read != PartitionPosition.NO_EPOCH && leaders != PartitionPosition.NO_EPOCH) {
            // A leader with a lower epoch than was read is a restored one, and all of its own epoch is new.
            cut = endOf(index, read < leaders ? read : leaders - 1, cut);
        }
        if (impostor != null) {
            cut = endOf(index, PartitionPosition.epochOf(impostor) - 1, Math.min(cut, impostor.offset()));
        }
        if (cut == place.offset() && !wasRefused) {
            return cut;
        }
        String problem = "topic " + topic.name() + " partition " + index + " was read up to offset " + place.offset()
                + ", but the broker has since cut its log back"
                + (cut < place.offset() ? " to offset " + cut : "")
                + ", as after a crash, an unclean election or a restored backup";
        if (!reading.skipsDeleted()) {
            throw new IOException(problem + ". The results so far count messages that the topic has lost: to keep them"
                    + " and go on from offset " + cut
                    + ", start once with deleted=skip in the address (KafkaInput.skipDeleted);"
                    + " for results of the topic as it is now, start over with a new journal folder and new outputs");
        }
        TopicAddress.LOG.log(System.Logger.Level.WARNING, problem + ": going on from offset " + cut);
        return cut;
    }

    /** Where the leader's first epoch after this one begins, or the limit if that is less. */
    private long endOf(int index, int epoch, long limit) {
        if (epoch < 0) {
            return limit;
        }
        TopicPartition partition = new TopicPartition(topic.name(), index);
        KafkaConsumer<byte[], byte[]> consumer = probe();
        consumer.assign(List.of(partition));
        // A consumer checks a seek only if it knows the leader, which this makes it look up.
        consumer.endOffsets(List.of(partition));
        consumer.seek(partition, new OffsetAndMetadata(limit, Optional.of(epoch), ""));
        try {
            return consumer.position(partition);
        } catch (LogTruncationException e) {
            OffsetAndMetadata divergent = e.divergentOffsets().get(partition);
            return divergent == null ? limit : divergent.offset();
        }
    }

    /** The messages that stand where others were read. One that retention or compaction has removed shows nothing. */
    private Map<Integer, ConsumerRecord<byte[], byte[]>> impostors(
            Map<Integer, PartitionPosition> places, Map<Integer, Long> beginnings) throws IOException {
        Map<TopicPartition, Epoch> wanted = new HashMap<>();
        places.forEach((index, place) -> {
            long offset = place.epoch().offset();
            if (place.hasWitness() && offset >= beginnings.getOrDefault(index, 0L) && offset < extent.endOf(index)) {
                wanted.put(new TopicPartition(topic.name(), index), place.epoch());
            }
        });
        Map<Integer, ConsumerRecord<byte[], byte[]>> impostors = new HashMap<>();
        if (!wanted.isEmpty()) {
            probe().assign(wanted.keySet());
            wanted.forEach((partition, epoch) -> probe().seek(partition, epoch.offset()));
        }
        for (int polls = 0; !wanted.isEmpty() && polls < MAX_EMPTY_POLLS; polls++) {
            Set<TopicPartition> answered;
            try {
                ConsumerRecords<byte[], byte[]> fetched = probe().poll(POLL);
                answered = KafkaClients.nextOffsets(fetched).keySet();
                for (TopicPartition partition : answered) {
                    Epoch epoch = wanted.getOrDefault(partition, PartitionPosition.UNKNOWN);
                    fetched.records(partition).stream()
                            .limit(1)
                            .filter(first -> first.offset() == epoch.offset())
                            .filter(first -> !PartitionPosition.isWitness(first, epoch))
                            .forEach(first -> impostors.put(partition.partition(), first));
                }
            } catch (OffsetOutOfRangeException deletedMeanwhile) {
                answered = deletedMeanwhile.partitions();
            }
            probe().pause(answered);
            polls = wanted.keySet().removeAll(answered) ? 0 : polls;
        }
        if (!wanted.isEmpty()) {
            cluster.extent(); // It fails where the broker is unavailable, which a poll never does.
            TopicAddress.LOG.log(
                    System.Logger.Level.WARNING,
                    "the broker gave no message of " + wanted.keySet()
                            + " to compare with what was read, so only its leader epochs are checked");
        }
        return impostors;
    }

    private KafkaConsumer<byte[], byte[]> probe() {
        if (probe == null) {
            probe = KafkaClients.uncommittedConsumer(topic);
        }
        return probe;
    }
}
