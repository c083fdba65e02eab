package io.millrace.engine.internal.context;

import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.internal.metrics.LatencyRecorder;
import io.millrace.operators.internal.Operator;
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
    /** The kind of an entry whose value is the event time of the row after it. */
    private static final int TIME = 1;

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
        long timeNs = Operator.NO_TIME;
        for (int at = 0; at < packed.length; at += RingEntries.sizeBytes(RingEntries.rowLength(bytes, at))) {
            if (RingEntries.kind(bytes, at) == TIME) {
                timeNs = RingEntries.value(bytes, at);
                continue;
            }
            sink.accept(
                    RingEntries.row(bytes, at, view),
                    timeNs,
                    RingEntries.value(bytes, at),
                    RingEntries.channel(bytes, at),
                    LatencyRecorder.NO_STAMP);
            timeNs = Operator.NO_TIME;
        }
    }

    public static int count(byte[] packed) {
        UnsafeBuffer bytes = new UnsafeBuffer(packed);
        int count = 0;
        for (int at = 0; at < packed.length; at += RingEntries.sizeBytes(RingEntries.rowLength(bytes, at))) {
            count += RingEntries.kind(bytes, at) == TIME ? 0 : 1;
        }
        return count;
    }

    @Override
    public boolean passes(FlatRow row, long timeNs, long sequence, int revision) {
        int timeBytes = timeNs == Operator.NO_TIME ? 0 : RingEntries.HEADER_BYTES;
        isWhole = isWhole && rows.lengthBytes() + timeBytes + RingEntries.sizeBytes(row.length()) <= limitBytes;
        if (isWhole) {
            if (timeBytes > 0) {
                rows.add(TIME, 0, timeNs, null);
            }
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
