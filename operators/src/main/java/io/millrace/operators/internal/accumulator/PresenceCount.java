package io.millrace.operators.internal.accumulator;

import io.millrace.operators.internal.logical.StateCodec;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.StateStore;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A row count that also holds the {@link PresenceFlag}s of up to four accumulators. That saves those sums and extremes a word each, so a
 * count and a sum under a BIGINT key fill half a cache line. It must be the last to add a row, since they read their flags from before that
 * row. The bits go by the accumulators' order, so that the layout is the same wherever their columns lie.
 *
 * <pre>
 * | a bit for each accumulator: 8 bits | count: 56 bits, which 100 million rows a second fill in 22 years |
 * </pre>
 *
 * @param first the column of the lowest bit; the columns are fields of their own, because the JIT folds those and not a list's
 * @param marks the bits that are in use
 */
public record PresenceCount(Column first, Column second, Column third, Column fourth, long marks)
        implements Accumulator.Pure {
    private static final int FLAGS = 4;
    private static final int COUNT_BITS = 56;
    private static final long COUNT = (1L << COUNT_BITS) - 1;

    /**
     * Returns the accumulators in the same order, with a row count replaced by a {@code PresenceCount} if that saves
     * room.
     */
    public static List<Accumulator> pack(List<Accumulator> all) {
        int count = all.indexOf(new Count(null));
        List<Integer> sharing = IntStream.range(0, all.size())
                .filter(i -> all.get(i) instanceof PresenceFlag.Holder holder && holder.canShare())
                .limit(FLAGS)
                .boxed()
                .toList();
        if (count < 0 || sharing.isEmpty()) {
            return all;
        }
        int toCountBytes = IntStream.range(0, count)
                .map(i -> all.get(i).sizeBytes() - (sharing.contains(i) ? Long.BYTES : 0))
                .sum();
        List<Accumulator> packed = new ArrayList<>();
        Column[] columns = new Column[FLAGS];
        long marks = 0;
        for (Accumulator each : all) {
            int flag = sharing.indexOf(packed.size());
            Accumulator placed = each;
            if (flag >= 0) {
                PresenceFlag.Holder holder = (PresenceFlag.Holder) each;
                long bit = 1L << (COUNT_BITS + flag);
                placed = holder.with(new PresenceFlag(toCountBytes, bit, false));
                Arrays.fill(columns, flag, FLAGS, holder.column());
                marks |= bit;
            }
            packed.add(placed);
            toCountBytes -= placed.sizeBytes();
        }
        packed.set(count, new PresenceCount(columns[0], columns[1], columns[2], columns[3], marks));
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
        long flags = flag(row, first, 0) | flag(row, second, 1) | flag(row, third, 2) | flag(row, fourth, 3);
        Memory.putLong(at, (Memory.getLong(at) + 1) | flags);
        return true;
    }

    @Override
    public boolean mergeAt(long at, long from) {
        Memory.putLong(at, (Memory.getLong(at) + (Memory.getLong(from) & COUNT)) | (Memory.getLong(from) & marks));
        return true;
    }

    @Override
    public boolean mergesExactly() {
        return true;
    }

    @Override
    public void writeAt(long at, FlatRow out, Column target) {
        out.putSlot(target, Memory.getLong(at) & COUNT);
    }

    private long flag(FlatRow row, Column column, int flag) {
        int bit = COUNT_BITS + flag;
        return Long.rotateLeft(row.longAt(column.presenceOffset()), bit - column.index()) & (marks & (1L << bit));
    }
}
