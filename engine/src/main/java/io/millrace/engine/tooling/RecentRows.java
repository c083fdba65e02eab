package io.millrace.engine.tooling;

import io.millrace.row.Row;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ObjLongConsumer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The latest rows of a stream, numbered from 1. One thread at a time writes, and knows nothing of readers. Any thread reads: it copies a
 * row, and then looks whether the writer has claimed that room meanwhile.
 */
public final class RecentRows implements ObjLongConsumer<Row> {
    private static final int MAX_ROWS = 1 << 10;
    private static final int RING_BYTES = 256 << 10;
    private static final int MAX_ROW_BYTES = 64 << 10;
    private static final int TOO_LARGE = -1;

    private final Schema schema;

    /** A row that starts near the ring's end runs on past it, and so lies in one piece. */
    private final UnsafeBuffer bytes = new UnsafeBuffer(new byte[RING_BYTES + MAX_ROW_BYTES]);

    /** Counted in all the bytes that were ever written. */
    private final long[] starts = new long[MAX_ROWS];

    private final int[] lengths = new int[MAX_ROWS];
    private final long[] sequences = new long[MAX_ROWS];
    private final AtomicLong claimedRows = new AtomicLong();
    private final AtomicLong claimedBytes = new AtomicLong();
    private final AtomicLong writtenRows = new AtomicLong();

    /**
     * Some rows, oldest first.
     *
     * @param sequences for each row, that of the entry at which it was given
     * @param cursor the number of the last row that is here or was skipped
     * @param skipped the rows that were overwritten or too large
     */
    public record Page(List<Row> rows, List<Long> sequences, long cursor, long skipped) {}

    /** An empty one, for rows of this schema. */
    public RecentRows(Schema schema) {
        this.schema = schema;
    }

    @Override
    public void accept(Row row, long sequence) {
        FlatRow flat = FlatRow.of(row);
        boolean fits = flat.length() <= MAX_ROW_BYTES;
        long number = writtenRows.getPlain() + 1;
        long start = claimedBytes.getPlain();
        claimedRows.setOpaque(number);
        claimedBytes.setOpaque(fits ? start + flat.length() : start);
        VarHandle.storeStoreFence();
        starts[slotOf(number)] = start;
        sequences[slotOf(number)] = sequence;
        lengths[slotOf(number)] = fits ? flat.length() : TOO_LARGE;
        if (fits) {
            flat.storeInArray(bytes, offsetOf(start));
        }
        writtenRows.setRelease(number);
    }

    /** Copies up to {@code limit} of the rows after a cursor. A negative one stands {@code limit} rows before the end, and one past the end at the end. */
    public Page after(long cursor, int limit) {
        if (limit < 0) {
            throw new IllegalArgumentException("the limit is " + limit + " rows: give 0 or more");
        }
        long last = writtenRows.getAcquire();
        long from = cursor < 0 ? Math.max(0, last - limit) : Math.min(cursor, last);
        long reached = Math.max(from, last - MAX_ROWS);
        List<Row> rows = new ArrayList<>();
        List<Long> entries = new ArrayList<>();
        while (reached < last && rows.size() < limit) {
            // Read first, so that the copy's check covers it too.
            long sequence = sequences[slotOf(++reached)];
            Row row = copyOf(reached);
            if (row != null) {
                rows.add(row);
                entries.add(sequence);
            }
        }
        return new Page(List.copyOf(rows), List.copyOf(entries), reached, reached - from - rows.size());
    }

    private @Nullable Row copyOf(long number) {
        long start = starts[slotOf(number)];
        int length = lengths[slotOf(number)];
        if (length == TOO_LARGE) {
            return null;
        }
        byte[] copy = Arrays.copyOfRange(bytes.byteArray(), offsetOf(start), offsetOf(start) + length);
        VarHandle.loadLoadFence();
        if (claimedRows.getOpaque() - number >= MAX_ROWS || claimedBytes.getOpaque() - start > RING_BYTES) {
            return null;
        }
        FlatRow row = FlatRow.view(schema);
        row.wrapArray(new UnsafeBuffer(copy), 0, length);
        return row;
    }

    private static int slotOf(long number) {
        return (int) number & (MAX_ROWS - 1);
    }

    private static int offsetOf(long start) {
        return (int) start & (RING_BYTES - 1);
    }
}
