package io.millrace.ringbuffer.internal;

import io.millrace.row.internal.RowBytes;
import java.util.Arrays;
import org.agrona.BitUtil;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Entries packed end to end, to pass through a ring on one claim. It grows on demand. One thread owns it. */
public final class EntryBatch {
    /** Keeps every offset within an int. */
    public static final int MAX_BYTES = 1 << 29;

    private final int headerBytes;
    private UnsafeBuffer buffer;
    private int lengthBytes;

    public EntryBatch() {
        this(0);
    }

    /** Keeps room before the first entry, which counts in its length. */
    public EntryBatch(int headerBytes) {
        this.headerBytes = headerBytes;
        this.buffer = new UnsafeBuffer(new byte[headerBytes]);
        this.lengthBytes = headerBytes;
    }

    public void add(int kind, int channel, long value, @Nullable RowBytes row) {
        int end = lengthBytes + RingEntries.sizeBytes(row);
        if (end > buffer.capacity()) {
            grow(end);
        }
        RingEntries.write(buffer, lengthBytes, kind, channel, value, row);
        lengthBytes = end;
    }

    public void clear() {
        lengthBytes = headerBytes;
    }

    public boolean isEmpty() {
        return lengthBytes == headerBytes;
    }

    public UnsafeBuffer buffer() {
        return buffer;
    }

    public int lengthBytes() {
        return lengthBytes;
    }

    private void grow(int neededBytes) {
        if (neededBytes > MAX_BYTES) {
            throw new IllegalStateException("a batch of " + neededBytes + " bytes is past the limit of " + MAX_BYTES
                    + ": put fewer rows in a batch");
        }
        buffer = new UnsafeBuffer(Arrays.copyOf(buffer.byteArray(), BitUtil.findNextPositivePowerOfTwo(neededBytes)));
    }
}
