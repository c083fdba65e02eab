package io.millrace.connectors.kafka.internal.client;

import io.millrace.engine.PartitionedSource.Epoch;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;

/**
 * Where reading goes on in a partition.
 *
 * @param epoch one at whose end the log held all before the offset
 */
public record PartitionPosition(long offset, Epoch epoch) {
    public static final int NO_EPOCH = -1;
    public static final long NO_CHECKSUM = -1;

    /** The position at a first start, or from a journal that has no epochs. */
    public static final Epoch UNKNOWN = new Epoch(NO_EPOCH, 0, NO_CHECKSUM);

    public static int epochOf(ConsumerRecord<byte[], byte[]> message) {
        return message.leaderEpoch().orElse(NO_EPOCH);
    }

    /** Journals hold it, so it is part of their format. A masked value could be found from a checksum of its message, so there only sizes count. */
    public static long checksumOf(ConsumerRecord<byte[], byte[]> message, boolean isMasked) {
        CRC32C checksum = new CRC32C();
        checksum.update(ByteBuffer.allocate(Long.BYTES).putLong(0, message.timestamp()));
        Stream.of(message.key(), message.value())
                .filter(Objects::nonNull)
                .forEach(part -> checksum.update(
                        isMasked
                                ? ByteBuffer.allocate(Integer.BYTES)
                                        .putInt(part.length)
                                        .array()
                                : part));
        return checksum.getValue();
    }

    /** Whether an epoch has this message's checksum, of either kind. */
    public static boolean isWitness(ConsumerRecord<byte[], byte[]> message, Epoch epoch) {
        return epoch.checksum() == checksumOf(message, false) || epoch.checksum() == checksumOf(message, true);
    }

    /** Whether the message that the epoch has a checksum of was passed on. */
    public boolean hasWitness() {
        return epoch.checksum() != NO_CHECKSUM && epoch.offset() < offset;
    }

    /** With the epoch, a consumer checks the offset again whenever the partition gets another leader. */
    public OffsetAndMetadata forSeeking() {
        return new OffsetAndMetadata(
                offset, Optional.of((int) epoch.number()).filter(number -> number != NO_EPOCH), "");
    }
}
