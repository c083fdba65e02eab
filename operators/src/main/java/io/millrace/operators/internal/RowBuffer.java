package io.millrace.operators.internal;

import io.millrace.operators.RowEmitter;
import io.millrace.row.BadRowException;
import io.millrace.row.RowWriter;
import io.millrace.row.internal.FlatRow;
import java.util.Arrays;
import org.agrona.BitUtil;
import org.agrona.concurrent.UnsafeBuffer;

/** A {@link RowEmitter} that holds rows end to end, each after its length. It grows on demand. One thread owns it. */
public final class RowBuffer implements RowEmitter {
    private static final int MAX_BYTES = 64 << 20;

    private final FlatRow last;
    private final FlatRow view;
    private UnsafeBuffer earlier = new UnsafeBuffer(new byte[0]);
    private int earlierBytes;
    private boolean hasLast;

    public RowBuffer(FlatRow scratch) {
        this.last = scratch;
        this.view = FlatRow.view(scratch.schema());
    }

    @Override
    public RowWriter add() {
        if (hasLast) {
            keepLast();
        }
        hasLast = true;
        return last.clear();
    }

    public void clear() {
        earlierBytes = 0;
        hasLast = false;
    }

    public void sendTo(Operator next, long timeNs) {
        int at = 0;
        while (at < earlierBytes) {
            int length = earlier.getInt(at);
            view.wrap(earlier, at + Long.BYTES, length);
            next.onRow(view, timeNs);
            at += storedBytes(length);
        }
        if (hasLast) {
            next.onRow(last, timeNs);
        }
    }

    private void keepLast() {
        int end = earlierBytes + storedBytes(last.length());
        if (end > MAX_BYTES) {
            throw new BadRowException(
                    "one call gave more than " + MAX_BYTES + " bytes of rows: give fewer, or split the input row");
        }
        if (end > earlier.capacity()) {
            earlier = new UnsafeBuffer(Arrays.copyOf(earlier.byteArray(), BitUtil.findNextPositivePowerOfTwo(end)));
        }
        earlier.putInt(earlierBytes, last.length());
        last.store(earlier, earlierBytes + Long.BYTES);
        earlierBytes = end;
    }

    private static int storedBytes(int rowLength) {
        return Long.BYTES + BitUtil.align(rowLength, Long.BYTES);
    }
}
