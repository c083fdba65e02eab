package io.millrace.operators.internal.accumulator;

import io.millrace.operators.internal.logical.StateCodec;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.StateStore;
import java.util.ArrayList;
import java.util.List;

/**
 * A row count that also holds the {@link PresenceFlag}s of up to eight adjacent columns. That saves their sums and
 * extremes a word each, so a count and a sum under a BIGINT key fill half a cache line. It must be the last to add a
 * row, since those accumulators read their flags from before that row.
 *
 * <pre>
 * | a bit for each column: 8 bits | count: 56 bits, which 100 million rows a second fill in 22 years |
 * </pre>
 *
 * @param firstColumn the index of the column that has the lowest bit
 */
public record PresenceCount(int firstColumn, long marks) implements Accumulator.Pure {
    private static final int COUNT_BITS = 56;
    private static final long COUNT = (1L << COUNT_BITS) - 1;

    /**
     * Returns the accumulators in the same order, with a row count replaced by a {@code PresenceCount} if that saves
     * room.
     */
    public static List<Accumulator> pack(List<Accumulator> all) {
        int count = all.indexOf(new Count(null));
        int firstColumn = Long.SIZE;
        for (Accumulator each : all) {
            if (each instanceof PresenceFlag.Holder asker && asker.canShare()) {
                firstColumn = Math.min(firstColumn, asker.column().index());
            }
        }
        if (count < 0 || firstColumn == Long.SIZE) {
            return all;
        }
        int toCountBytes = 0;
        for (Accumulator each : all.subList(0, count)) {
            toCountBytes += each.sizeBytes() - (bitOf(each, firstColumn) == 0 ? 0 : Long.BYTES);
        }
        List<Accumulator> packed = new ArrayList<>();
        long marks = 0;
        for (Accumulator each : all) {
            long bit = bitOf(each, firstColumn);
            Accumulator placed =
                    bit == 0 ? each : ((PresenceFlag.Holder) each).with(new PresenceFlag(toCountBytes, bit, false));
            packed.add(placed);
            marks |= bit;
            toCountBytes -= placed.sizeBytes();
        }
        packed.set(count, new PresenceCount(firstColumn, marks));
        return packed;
    }

    @Override
    public StateStruct struct(StateStore store) {
        StateCodec count = StateCodec.of(
                word -> store.getLong(word) & COUNT,
                (value, word, key) -> store.putLong(word, store.getLong(word) | (Long) value));
        return new StateStruct(store).field("count", 0, count);
    }

    @Override
    public int sizeBytes() {
        return Long.BYTES;
    }

    @Override
    public boolean addAt(FlatRow row, long timeNs, long at) {
        Memory.putLong(
                at, (Memory.getLong(at) + 1) | (Long.rotateLeft(row.longAt(0), COUNT_BITS - firstColumn) & marks));
        return true;
    }

    @Override
    public boolean mergeAt(long at, long from) {
        Memory.putLong(at, (Memory.getLong(at) + (Memory.getLong(from) & COUNT)) | (Memory.getLong(from) & marks));
        return true;
    }

    @Override
    public void writeAt(long at, FlatRow out, Column target) {
        out.putSlot(target, Memory.getLong(at) & COUNT);
    }

    /** The accumulator's presence bit, or 0 if it keeps its own word. */
    private static long bitOf(Accumulator accumulator, int firstColumn) {
        if (!(accumulator instanceof PresenceFlag.Holder asker) || !asker.canShare()) {
            return 0;
        }
        int index = asker.column().index();
        int bit = COUNT_BITS + index - firstColumn;
        return index < Long.SIZE && bit < Long.SIZE ? 1L << bit : 0;
    }
}
