package io.millrace.query.internal.step;

import io.millrace.operators.KeyContext;
import io.millrace.operators.KeyedFunction;
import io.millrace.operators.ListState;
import io.millrace.operators.RowEmitter;
import io.millrace.operators.State;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * DISTINCT, ORDER BY and LIMIT within one firing of a window, keyed by the window's end. A firing's results all precede
 * the watermark that fired them, so a timer for their time fires once they are all in. It allocates only for a firing
 * larger than any before.
 */
public final class FiringOrder implements KeyedFunction {
    private final State<ListState> state;
    private final RowCopier copier;
    private final @Nullable RowOrder sameness;
    private final RowOrder order;
    private final long limit;
    private FlatRow[] rows = new FlatRow[0];
    private int[] sorted = new int[0];
    private int[] spare = new int[0];

    /** The output has the input's first fields. */
    public FiringOrder(
            State<ListState> state,
            Schema input,
            Schema output,
            boolean distinct,
            List<RowOrder.Key> keys,
            long limit) {
        int shown = output.fields().size();
        this.state = state;
        this.copier = new RowCopier(input, shown, output);
        this.sameness = distinct
                ? new RowOrder(Arrays.stream(Column.allOf(input), 0, shown)
                        .map(column -> new RowOrder.Key(column, false, false))
                        .toList())
                : null;
        this.order = new RowOrder(keys);
        this.limit = limit;
    }

    @Override
    public void onRow(Row row, KeyContext key, RowEmitter out) {
        key.state(state).add(row);
        key.setTimer(key.timeNs());
    }

    @Override
    public void onTimer(KeyContext key, RowEmitter out) {
        ListState list = key.state(state);
        int count = list.size();
        if (count > rows.length) {
            rows = new FlatRow[2 * count];
            sorted = new int[rows.length];
            spare = new int[rows.length];
        }
        for (int i = 0; i < count; i++) {
            rows[i] = FlatRow.of(list.get(i));
            sorted[i] = i;
        }
        count = sameness == null ? count : withoutRepeats(count, sameness);
        sort(0, count, order);
        for (int i = 0; i < Math.min(count, limit); i++) {
            copier.add(rows[sorted[i]], out);
        }
        list.clear();
    }

    private int withoutRepeats(int count, RowOrder by) {
        sort(0, count, by);
        int kept = 0;
        for (int i = 0; i < count; i++) {
            if (kept == 0 || by.compare(rows[sorted[kept - 1]], rows[sorted[i]]) != 0) {
                sorted[kept++] = sorted[i];
            }
        }
        return kept;
    }

    /** A merge sort, in which ties go by arrival. The JDK's sorts with a comparator allocate. */
    private void sort(int from, int to, RowOrder by) {
        if (to - from < 2) {
            return;
        }
        int middle = (from + to) >>> 1;
        sort(from, middle, by);
        sort(middle, to, by);
        System.arraycopy(sorted, from, spare, from, to - from);
        int left = from;
        int right = middle;
        for (int at = from; at < to; at++) {
            boolean takesLeft = right == to || (left < middle && precedes(spare[left], spare[right], by));
            sorted[at] = takesLeft ? spare[left++] : spare[right++];
        }
    }

    private boolean precedes(int one, int other, RowOrder by) {
        int comparison = by.compare(rows[one], rows[other]);
        return comparison == 0 ? one < other : comparison < 0;
    }
}
