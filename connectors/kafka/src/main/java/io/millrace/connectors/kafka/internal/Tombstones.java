package io.millrace.connectors.kafka.internal;

import io.millrace.engine.PartitionedSource.Epoch;
import io.millrace.engine.PartitionedSource.Reports;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * The keys that a table's topic deletes. A tombstone has only a message's key, and a join may be on any field, so the job can't apply it. A
 * first pass finds them, and the second leaves out what compaction will remove. The source's thread owns it.
 */
final class Tombstones {
    private final Map<ByteBuffer, Tombstone> lastByKey = new HashMap<>();

    private record Tombstone(int partition, long offset, long timestampMs) {}

    void add(ConsumerRecord<byte[], byte[]> tombstone) {
        lastByKey.put(
                ByteBuffer.wrap(tombstone.key()),
                new Tombstone(tombstone.partition(), tombstone.offset(), tombstone.timestamp()));
    }

    /** Whether the message is its key's last tombstone, or comes before that. A key moves when a topic gets more partitions. */
    boolean covers(ConsumerRecord<byte[], byte[]> message) {
        Tombstone last = message.key() == null ? null : lastByKey.get(ByteBuffer.wrap(message.key()));
        return last != null
                && (last.partition == message.partition()
                        ? message.offset() <= last.offset
                        : message.timestamp() <= last.timestampMs);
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
