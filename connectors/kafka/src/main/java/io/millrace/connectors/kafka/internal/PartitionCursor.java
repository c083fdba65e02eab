package io.millrace.connectors.kafka.internal;

import io.millrace.connectors.kafka.internal.client.PartitionPosition;
import io.millrace.engine.PartitionedSource.Epoch;
import io.millrace.engine.PartitionedSource.Reports;
import java.util.ArrayDeque;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** How far one partition has been read, and its messages that have yet to be passed on. The source's thread owns it. */
final class PartitionCursor {
    final TopicPartition partition;

    private final long stopOffset;
    private final boolean isMasked;
    private final Reports reports;
    private final ArrayDeque<ConsumerRecord<byte[], byte[]>> waiting = new ArrayDeque<>();

    /** The job hears of an epoch before any offset in it, or a restart would take that offset for one that was cut off. */
    private Epoch epoch;

    private long nextOffset;
    private long fetchedOffset;
    private int fetchedEpoch;
    private boolean ended;

    PartitionCursor(
            TopicPartition partition, PartitionPosition start, long stopOffset, boolean isMasked, Reports reports) {
        this.isMasked = isMasked;
        this.partition = partition;
        this.reports = reports;
        this.epoch = start.epoch();
        this.stopOffset = stopOffset;
        this.nextOffset = start.offset();
        this.fetchedOffset = start.offset();
        this.fetchedEpoch = (int) epoch.number();
    }

    int index() {
        return partition.partition();
    }

    /** Past all that has been passed on, and past the markers of transactions too. */
    long nextOffset() {
        return nextOffset;
    }

    long stopOffset() {
        return stopOffset;
    }

    PartitionPosition place() {
        return new PartitionPosition(nextOffset, epoch);
    }

    boolean hasMessage() {
        return !waiting.isEmpty();
    }

    boolean hasEnded() {
        return ended;
    }

    ConsumerRecord<byte[], byte[]> head() {
        return waiting.element();
    }

    Stream<ConsumerRecord<byte[], byte[]>> waiting() {
        return waiting.stream();
    }

    /** Takes what a poll gave, and where that left the consumer. */
    void add(List<ConsumerRecord<byte[], byte[]>> messages, OffsetAndMetadata after) {
        for (ConsumerRecord<byte[], byte[]> message : messages) {
            if (message.offset() < stopOffset) {
                waiting.add(message);
            }
        }
        fetchedOffset = Math.min(after.offset(), stopOffset);
        fetchedEpoch = after.leaderEpoch().orElse(PartitionPosition.NO_EPOCH);
    }

    ConsumerRecord<byte[], byte[]> take() {
        ConsumerRecord<byte[], byte[]> message = waiting.remove();
        if (PartitionPosition.epochOf(message) != epoch.number() || epoch.checksum() == PartitionPosition.NO_CHECKSUM) {
            enter(new Epoch(
                    PartitionPosition.epochOf(message),
                    message.offset(),
                    PartitionPosition.checksumOf(message, isMasked)));
        }
        nextOffset = message.offset() + 1;
        return message;
    }

    /** Moves past what followed the last message: markers, aborted messages and those that were compacted away. */
    void passGap() {
        if (waiting.isEmpty() && nextOffset < fetchedOffset) {
            nextOffset = fetchedOffset;
            if (fetchedEpoch != epoch.number()) {
                enter(new Epoch(fetchedEpoch, nextOffset, PartitionPosition.NO_CHECKSUM));
            }
        }
    }

    /** Says whether it has just ended. */
    boolean endIfDone() {
        if (ended || nextOffset < stopOffset) {
            return false;
        }
        ended = true;

        return true;
    }

    private void enter(Epoch next) {
        epoch = next;
        reports.entered(index(), next);
    }
}
