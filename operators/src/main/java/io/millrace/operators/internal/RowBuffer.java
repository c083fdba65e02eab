package io.millrace.operators.internal;

import io.millrace.operators.RowEmitter;
import io.millrace.row.BadRowException;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.internal.FlatRow;
import java.util.Arrays;
import org.agrona.BitUtil;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** A {@link RowEmitter} that holds rows end to end, each after its length and time. It grows on demand. One thread owns it. */
public final class RowBuffer implements RowEmitter {
    private static final int MAX_BYTES = 64 << 20;
    private static final int TIME = 8;
    private static final int ROW = 16;

    private final FlatRow last;
    private final FlatRow view;
    private UnsafeBuffer earlier = new UnsafeBuffer(new byte[0]);
    private int earlierBytes;
    private boolean hasLast;
    private long timeNs;

    public RowBuffer(FlatRow scratch) {
        this.last = scratch;
        this.view = FlatRow.view(scratch.schema());
    }

    /** Empties the buffer. Rows get this time, unless they are added with another. */
    public void clear(long rowTimeNs) {
        earlierBytes = 0;
        hasLast = false;
        timeNs = rowTimeNs;
    }

    @Override
    public RowWriter add() {
        return add(timeNs);
    }

    @Override
    public void add(Row row) {
        FlatRow given = RowPool.checked(row, last.schema());
        add(timeNs);
        last.load(given);
    }

    public RowWriter add(long rowTimeNs) {
        if (hasLast) {
            keepLast();
        }
        hasLast = true;
        timeNs = rowTimeNs;
        return last.clear();
    }

    /** The only row, or null unless there is exactly one. A compiled step emits it itself, with {@link #timeNs}. */
    public @Nullable FlatRow only() {
        return hasLast && earlierBytes == 0 ? last : null;
    }

    public boolean hasSeveral() {
        return earlierBytes > 0;
    }

    public long timeNs() {
        return timeNs;
    }

    public void sendTo(Operator next) {
        int at = 0;
        while (at < earlierBytes) {
            int length = earlier.getInt(at);
            view.wrap(earlier, at + ROW, length);
            next.onRow(view, earlier.getLong(at + TIME));
            at += storedBytes(length);
        }
        if (hasLast) {
            next.onRow(last, timeNs);
        }
    }

    private void keepLast() {
        int end = earlierBytes + storedBytes(last.length());
        if (end > MAX_BYTES) {
            throw new BadRowException("one row gave more than " + MAX_BYTES + " bytes of results: make it give fewer");
        }
        if (end > earlier.capacity()) {
            earlier = new UnsafeBuffer(Arrays.copyOf(earlier.byteArray(), BitUtil.findNextPositivePowerOfTwo(end)));
        }
        earlier.putInt(earlierBytes, last.length());
        earlier.putLong(earlierBytes + TIME, timeNs);
        last.store(earlier, earlierBytes + ROW);
        earlierBytes = end;
    }

    private static int storedBytes(int rowLength) {
        return ROW + BitUtil.align(rowLength, Long.BYTES);
    }
}
