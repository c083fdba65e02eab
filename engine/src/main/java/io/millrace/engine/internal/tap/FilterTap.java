package io.millrace.engine.internal.tap;

import io.millrace.operators.RowPredicate;
import io.millrace.operators.internal.Edge;
import io.millrace.row.internal.FlatRow;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Notes a filter's verdicts for the next version or, while its own version is silent, lets every row through to a gate. The stage's thread owns it. */
final class FilterTap {
    final VerdictLog verdicts = new VerdictLog();

    private final @Nullable FilterTap above;

    /** Null unless it is bypassed. */
    private @Nullable RowPredicate predicate;

    private boolean passes = true;

    /** @param above the filter that it reads, if that is bypassed too */
    FilterTap(@Nullable RowPredicate predicate, @Nullable FilterTap above) {
        this.predicate = predicate;
        this.above = above;
    }

    /** Whether the row at hand would have come this far with no bypass. */
    boolean passes() {
        return passes;
    }

    void endBypass() {
        predicate = null;
        passes = true;
    }

    /** For the tap before the filter, which gives its rows to this edge. */
    RowTap.Detour before(Edge out, LongSupplier sequence) {
        return (row, timeNs, filter) -> {
            RowPredicate own = predicate;
            if (own == null) {
                long passed = out.rows().get();
                filter.onRow(row, timeNs);
                verdicts.add(out.rows().get() != passed, sequence.getAsLong());
            } else {
                passes = (above == null || above.passes) && accepts(own, row);
                if (passes) {
                    out.rows().increment();
                }
                out.readers().onRow(row, timeNs);
            }
        };
    }

    /** For the tap before a reader that has no gate, and so gets only what this version's filters pass. */
    RowTap.Detour after() {
        return (row, timeNs, reader) -> {
            if (passes) {
                reader.onRow(row, timeNs);
            }
        };
    }

    /** A row that it fails on is not bad, since it is the old version's to judge. */
    private static boolean accepts(RowPredicate predicate, FlatRow row) {
        try {
            return predicate.test(row);
        } catch (Throwable bad) {
            return false;
        }
    }
}
