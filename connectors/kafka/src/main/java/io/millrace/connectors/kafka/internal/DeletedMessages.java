package io.millrace.connectors.kafka.internal;

import io.millrace.engine.PartitionedSource.Epoch;
import io.millrace.engine.PartitionedSource.Reports;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.agrona.collections.LongHashSet;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * The messages of a table with an end that no longer count. Its rows are plain, as the journals of format version 1 have them, so the job can't
 * take one back. A first pass finds them, and the second leaves them out. The source's thread owns it.
 */
final class DeletedMessages {
    private final boolean isCompacted;
    private final Map<ByteBuffer, Last> lastByKey = new HashMap<>();

    /** Hashes, so that only the keys which come again are held whole. */
    private final LongHashSet seen = new LongHashSet();

    private record Last(int partition, long offset, long timestampMs, boolean isTombstone) {}

    /** In a compacted topic every message deletes its key's earlier ones, and elsewhere only a tombstone does. */
    DeletedMessages(boolean isCompacted) {
        this.isCompacted = isCompacted;
    }

    void add(ConsumerRecord<byte[], byte[]> message) {
        byte[] key = message.key();
        boolean isTombstone = message.value() == null;
        if (key != null && ((isCompacted && !seen.add(Arrays.hashCode(key))) || isTombstone)) {
            lastByKey.put(
                    ByteBuffer.wrap(key),
                    new Last(message.partition(), message.offset(), message.timestamp(), isTombstone));
        }
    }

    /** A key moves when a topic gets more partitions, and then the messages' order is that in which a table is loaded. */
    boolean covers(ConsumerRecord<byte[], byte[]> message) {
        Last last = message.key() == null ? null : lastByKey.get(ByteBuffer.wrap(message.key()));
        if (last == null) {
            return false;
        }
        if (last.partition == message.partition()) {
            return message.offset() < last.offset || (message.offset() == last.offset && last.isTombstone);
        }
        return message.timestamp() < last.timestampMs
                || (message.timestamp() == last.timestampMs && message.partition() < last.partition);
    }

    /** For the first pass, whose offsets are not the job's. The job hears only of waits, which it has to bound. */
    record Scouting(Reports job) implements Reports {
        @Override
        public void behind(int partition, long nextOffset) {}

        @Override
        public void caughtUp(int partition, long nextOffset) {}

        @Override
        public void held(int partition, long offset, String obstacle) throws IOException {
            job.held(partition, offset, obstacle);
        }

        @Override
        public void ended(int partition, long nextOffset) {}

        @Override
        public void entered(int partition, Epoch epoch) {}

        @Override
        public Optional<Epoch> journaledEpoch(int partition) {
            return job.journaledEpoch(partition);
        }

        @Override
        public boolean isTable() {
            return true;
        }

        @Override
        public void loaded() {}
    }
}
