package io.millrace.engine.internal.context;

import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.internal.metrics.LatencyRecorder;
import io.millrace.ringbuffer.internal.EntryBatch;
import io.millrace.ringbuffer.internal.RingEntries;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import java.util.Arrays;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * A copy of the rows that a durable sink has taken since it was last forced, while an update is about to switch. Only the old code could give them
 * again, so they go into the journal with the switch, and callers need not wait for a disk or a server. The sink's thread owns it.
 */
public final class UnforcedRows implements SinkWriter.Diversion {
    private final EntryBatch rows = new EntryBatch();
    private final int limitBytes;
    private boolean isWhole;

    /** It is not whole until it is first {@linkplain #clear cleared}. */
    public UnforcedRows(int limitBytes) {
        this.limitBytes = limitBytes;
    }

    /** Gives rows that {@link #toBytes} has packed to a sink again. */
    public static void give(byte[] packed, Schema schema, RowTarget sink) {
        UnsafeBuffer bytes = new UnsafeBuffer(packed);
        FlatRow view = FlatRow.view(schema);
        for (int at = 0; at < packed.length; at += RingEntries.sizeBytes(RingEntries.rowLength(bytes, at))) {
            sink.accept(
                    RingEntries.row(bytes, at, view),
                    RingEntries.value(bytes, at),
                    RingEntries.channel(bytes, at),
                    LatencyRecorder.NO_STAMP);
        }
    }

    public static int count(byte[] packed) {
        UnsafeBuffer bytes = new UnsafeBuffer(packed);
        int count = 0;
        for (int at = 0; at < packed.length; at += RingEntries.sizeBytes(RingEntries.rowLength(bytes, at))) {
            count++;
        }
        return count;
    }

    @Override
    public boolean passes(FlatRow row, long sequence, int revision) {
        isWhole = isWhole && rows.lengthBytes() + RingEntries.sizeBytes(row.length()) <= limitBytes;
        if (isWhole) {
            rows.add(EntryKind.ROW, revision, sequence, row);
        }
        return true;
    }

    /** Whether it has every row since it was cleared. */
    public boolean isWhole() {
        return isWhole;
    }

    public void clear() {
        rows.clear();
        isWhole = true;
    }

    public byte[] toBytes() {
        return Arrays.copyOf(rows.buffer().byteArray(), rows.lengthBytes());
    }
}
