package io.millrace.connectors.kafka.internal.debezium;

import io.millrace.connectors.kafka.KafkaSnapshots;
import io.millrace.connectors.kafka.internal.debezium.ChangeEvent.SnapshotPart;
import io.millrace.row.BadRowException;
import io.millrace.row.diagnostic.DiagnosedIOException;
import io.millrace.row.diagnostic.Remedy;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.record.TimestampType;

/**
 * Finds the snapshots that follow other events. Such a one may lack a row since that was deleted while the connector was not streaming, or since it
 * was asked for with a condition, or is of one of several tables in the topic. Only the user knows which. The source's thread owns it.
 */
final class LaterSnapshots {
    /** Brokers that stamp messages themselves may get a snapshot's first row after later ones. */
    private static final Duration APPEND_SKEW = Duration.ofSeconds(10);

    private static final List<Step> ONLY_EVENT = List.of(Step.EVENT);

    private final EventFormat format;
    private final KafkaSnapshots meaning;

    /** By partition, of the events that this run has read. */
    private final Map<Integer, Latest> latest = new HashMap<>();

    private record Latest(boolean leavesOpen, long sentAtNs) {
        /** A producer's retry repeats a snapshot's last rows, with the times that they had. */
        boolean isFollowedByStart(ChangeEvent event) {
            return event.snapshotPart() == SnapshotPart.FIRST
                    || (!leavesOpen && (event.sentAtNs() == 0 || event.sentAtNs() > sentAtNs));
        }
    }

    /** One of the rows that a message gives. */
    enum Step {
        START,
        EVENT,
        END
    }

    LaterSnapshots(EventFormat format, KafkaSnapshots meaning) {
        this.format = format;
        this.meaning = meaning;
    }

    /** A refusal stops the source, and is no bad row. So no failure policy drops the event, and the next start meets it again. */
    List<Step> stepsOf(ConsumerRecord<byte[], byte[]> message, ChangeEvent event, EventReader.Surroundings around)
            throws IOException {
        if (meaning == KafkaSnapshots.PARTIAL) {
            return ONLY_EVENT;
        }
        SnapshotPart part = event.snapshotPart();
        boolean deletes = meaning == KafkaSnapshots.WHOLE && around.partitions() == 1;
        boolean starts = (leavesOpen(part) || part == SnapshotPart.LAST) && startsLaterOne(message, event, around);
        if (starts && !deletes) {
            throw refusal(message, part, around.partitions());
        }
        latest.merge(
                message.partition(),
                new Latest(leavesOpen(part), event.sentAtNs()),
                (old, own) -> event.op() == ChangeEvent.Op.TOMBSTONE ? new Latest(false, old.sentAtNs) : own);
        if (deletes && part == SnapshotPart.LAST && message.offset() > 0) {
            return starts ? List.of(Step.values()) : List.of(Step.EVENT, Step.END);
        }
        return starts ? List.of(Step.START, Step.EVENT) : ONLY_EVENT;
    }

    private static boolean leavesOpen(SnapshotPart part) {
        return part == SnapshotPart.FIRST || part == SnapshotPart.MIDDLE;
    }

    /** The first row may be in another partition, or be compacted away, so any row of a snapshot that follows none starts one too. */
    private boolean startsLaterOne(
            ConsumerRecord<byte[], byte[]> message, ChangeEvent event, EventReader.Surroundings around)
            throws IOException {
        Latest before = latest.get(message.partition());
        if (before == null && around.earlier().wasResumedPastStart(message.partition())) {
            before = latestOf(around.earlier().before(message));
        }
        if (before != null) {
            return before.isFollowedByStart(event);
        }
        Instant sent = Instant.ofEpochMilli(message.timestamp());
        return event.snapshotPart() == SnapshotPart.FIRST
                && around.partitions() > 1
                && around.earlier().hasOlderThan(isStampedBySender(message) ? sent : sent.minus(APPEND_SKEW));
    }

    private Latest latestOf(Optional<ConsumerRecord<byte[], byte[]>> message) throws IOException {
        try {
            ChangeEvent event = message.isEmpty() ? JsonEvents.TOMBSTONE : format.eventOf(message.get());
            return new Latest(leavesOpen(event.snapshotPart()), event.sentAtNs());
        } catch (BadRowException noEvent) {
            // Taking the rest of a snapshot for a new one would delete its earlier rows.
            return new Latest(true, 0);
        }
    }

    private static boolean isStampedBySender(ConsumerRecord<byte[], byte[]> message) {
        return message.timestampType() == TimestampType.CREATE_TIME;
    }

    private static IOException refusal(ConsumerRecord<byte[], byte[]> message, SnapshotPart part, int partitions) {
        String start = part == SnapshotPart.FIRST && isStampedBySender(message)
                ? "start=" + Instant.ofEpochMilli(message.timestamp())
                : "start=TIME, a time between the earlier events and that snapshot,";
        return new DiagnosedIOException(
                "Debezium starts another snapshot at offset " + message.offset() + " of partition "
                        + message.partition()
                        + ", and nothing says whether the rows that it lacks were deleted"
                        + (partitions > 1 ? ", or where it ends in the other partitions" : ""),
                Remedy.of(
                        partitions > 1
                                ? "if it has the whole table, put " + start
                                        + " in the address, and start over with a new journal folder and new outputs"
                                : "if the topic's snapshots have all its rows, put snapshots=whole in the address (KafkaInput.snapshots), which deletes those rows"),
                Remedy.of(
                        "to keep those rows, as after a snapshot with a condition, put snapshots=partial in the address"));
    }
}
