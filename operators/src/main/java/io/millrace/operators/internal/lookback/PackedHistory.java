package io.millrace.operators.internal.lookback;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.accumulator.Accumulator;
import io.millrace.operators.internal.accumulator.DistinctCount;
import io.millrace.operators.internal.aggregate.Aggregator;
import io.millrace.operators.internal.aggregate.Computation;
import io.millrace.row.BadRowException;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.StateStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Takes the place of a {@link ShortHistory} in a step of many aggregates, as rules have. A key's rows lie in one block with a running total for each
 * span, so a row costs a few cache misses, and not a few for each aggregate. It takes only rows in order, and leaves any other to a {@link
 * LongHistory}. {@link #answer} works on a copy of the totals, so a row that is not {@linkplain #keep kept} leaves no trace.
 *
 * <pre>
 * cache   | each span |
 * span    | how many of the last rows it covers | their totals |
 * </pre>
 */
final class PackedHistory implements Accumulator.Rest {
    /** With fewer, rows that lie in the key's own slot are as quick. */
    private static final int FEWEST_AGGREGATES = 6;

    /** It bounds the search for a distinct value or for the next extreme. */
    private static final int MAX_ROWS = 512;

    private static final int MAX_ROW_BYTES = 64 << 10;
    private static final int TOTALS = Long.BYTES;

    /** A total that can't remove a row is added up afresh, which gives a long history's bits only for so few. */
    final int maxRows;

    final PackedRows rows;

    private final StateStore store;
    private final boolean byTime;
    private final Span[] spans;
    private final LastCopies[] distinct;
    private final FlatRow view;
    private final FlatRow restView;
    private final int cacheBytes;
    private final long scratch;
    private int restFrom;

    @SuppressWarnings("ArrayRecordComponent") // Never compared, and a list would need an iterator for each row.
    private record Span(long length, int offset, @Nullable Aggregator totals, boolean canRemove, Distinct[] counts) {}

    private record Distinct(int column, Column target) {}

    private PackedHistory(StateStore store, Schema stored, boolean byTime, List<SpanGroup> groups) {
        List<Column> marked = groups.stream()
                .map(PackedHistory::distinctColumnOf)
                .flatMap(Optional::stream)
                .distinct()
                .toList();
        List<Span> all = new ArrayList<>();
        int offset = 0;
        for (long length : groups.stream().map(SpanGroup::length).distinct().toList()) {
            Aggregator totals = null;
            List<Distinct> counts = new ArrayList<>();
            for (SpanGroup group :
                    groups.stream().filter(each -> each.length() == length).toList()) {
                Optional<Column> column = distinctColumnOf(group);
                column.ifPresent(own -> counts.add(new Distinct(marked.indexOf(own), group.firstTarget())));
                totals = column.isEmpty() ? group.aggregator() : totals;
            }
            all.add(new Span(
                    length,
                    offset,
                    totals,
                    totals == null || totals.layout().canRemove(),
                    counts.toArray(Distinct[]::new)));
            offset += TOTALS + (totals == null ? 0 : totals.sizeBytes());
        }
        this.store = store;
        this.byTime = byTime;
        this.spans = all.toArray(Span[]::new);
        this.maxRows = all.stream().allMatch(Span::canRemove) ? MAX_ROWS : ShortHistory.MAX_ROWS;
        this.cacheBytes = offset;
        this.rows = new PackedRows(store, cacheBytes, marked.size(), Column.fixedBytes(stored));
        this.distinct = marked.stream()
                .map(column -> new LastCopies(rows, column, marked.indexOf(column)))
                .toArray(LastCopies[]::new);
        this.view = FlatRow.view(stored);
        this.restView = FlatRow.view(stored);
        this.scratch = store.allocate(cacheBytes);
    }

    /** Null for a step that has few aggregates, or one that is neither a distinct count nor a plain total. */
    static @Nullable PackedHistory of(StateStore store, Schema stored, boolean byTime, List<SpanGroup> groups) {
        boolean suits = groups.stream()
                .allMatch(group -> distinctColumnOf(group).isPresent()
                        || (group.footprint() == Computation.Footprint.BOUNDED
                                && group.aggregator().layout().isPure()));
        return suits
                        && groups.stream()
                                        .mapToInt(group ->
                                                group.aggregator().layout().size())
                                        .sum()
                                >= FEWEST_AGGREGATES
                ? new PackedHistory(store, stored, byTime, groups)
                : null;
    }

    /** Writes a row's results, unless {@code out} is null. It returns false, having done nothing, if the row is out of order or doesn't fit. */
    boolean answer(long block, FlatRow row, long timeNs, @Nullable FlatRow out) {
        rows.prefetch(block);
        rows.pointAt(block, false);
        int end = rows.end;
        if (end - rows.first >= maxRows
                || rows.usedBytes() + row.length() > MAX_ROW_BYTES
                || (byTime && end > 0 && timeNs < rows.timeNs(end - 1))) {
            return false;
        }
        long cache = store.writePointer(scratch, cacheBytes);
        for (int at = 0; at < cacheBytes; at += Long.BYTES) {
            Memory.putLong(cache + at, end == 0 ? 0 : Memory.getLong(rows.cache() + at));
        }
        for (LastCopies column : distinct) {
            column.find(row);
        }
        for (Span span : spans) {
            long state = cache + span.offset;
            int was = end - (int) Memory.getLong(state);
            int from = byTime
                    ? seek(was, Durations.plus(timeNs, -span.length))
                    : (int) Math.max(was, end + 1 - span.length);
            Memory.putLong(state, end + 1L - from);
            Aggregator totals = span.totals;
            if (totals != null) {
                if (from > was) {
                    leave(totals, span.canRemove, state + TOTALS, was, from);
                }
                totals.code().add(totals, row, timeNs, state + TOTALS, StateStore.NONE);
            }
            if (out != null) {
                write(span, state, from, out);
            }
        }
        return true;
    }

    /** Commits the row that was last answered, and drops those that no row from {@code closedNs} on can need. It returns the key's block. */
    long keep(long block, FlatRow row, long timeNs, long closedNs) {
        rows.pointAt(block, true);
        for (LastCopies column : distinct) {
            column.unmarkCopy();
        }
        long longest = spans[spans.length - 1].length;
        rows.first = byTime
                ? seek(rows.first, Durations.plus(closedNs, -longest))
                : (int) Math.max(rows.first, rows.end + 1 - longest);
        long own = rows.append(timeNs, row);
        for (LastCopies column : distinct) {
            column.markLast();
        }
        long cache = store.readPointer(scratch, cacheBytes);
        for (int at = 0; at < cacheBytes; at += Long.BYTES) {
            Memory.putLong(rows.cache() + at, Memory.getLong(cache + at));
        }
        return own;
    }

    /** Writes the results as of a block's last row. */
    void writeLatest(long block, FlatRow out) {
        if (block == StateStore.NONE) {
            return;
        }
        rows.pointAt(block, false);
        for (LastCopies column : distinct) {
            column.find(null);
        }
        for (Span span : spans) {
            long state = rows.cache() + span.offset;
            write(span, state, rows.end - (int) Memory.getLong(state), out);
        }
    }

    /** A block of all a log's rows, or NONE if they don't fit one. */
    long pack(RowLog log) {
        long block = StateStore.NONE;
        for (long position = log.first(); position < log.end(); position++) {
            FlatRow row = log.row(position);
            if (!takes(block, row, log.timeNs(position))) {
                free(block);
                return StateStore.NONE;
            }
            block = keep(block, row, log.timeNs(position), Operator.NO_TIME);
        }
        return block;
    }

    void free(long block) {
        if (block != StateStore.NONE) {
            store.free(block);
        }
    }

    @Override
    public int size() {
        return rows.end - restFrom;
    }

    @Override
    public FlatRow row(int index) {
        return rows.row(restFrom + index, restView);
    }

    /** A row that came out of order can make a later one's total overflow, which a long history never adds up. */
    private boolean takes(long block, FlatRow row, long timeNs) {
        try {
            return answer(block, row, timeNs, null);
        } catch (BadRowException overflow) {
            return false;
        }
    }

    private int seek(int from, long timeNs) {
        int index = from;
        while (index < rows.end && rows.timeNs(index) < timeNs) {
            index++;
        }
        return index;
    }

    /** Takes the rows from {@code was} up to {@code from} out of a span's totals, or adds up the others if they are fewer. */
    private void leave(Aggregator totals, boolean canRemove, long state, int was, int from) {
        if (canRemove && from - was < rows.end - from) {
            for (int index = was; index < from; index++) {
                restFrom = index + 1;
                totals.code().remove(totals, rows.row(index, view), state, this);
            }
            return;
        }
        for (int at = 0; at < totals.sizeBytes(); at += Long.BYTES) {
            Memory.putLong(state + at, 0);
        }
        for (int index = from; index < rows.end; index++) {
            totals.code().add(totals, rows.row(index, view), rows.timeNs(index), state, StateStore.NONE);
        }
    }

    private void write(Span span, long state, int from, FlatRow out) {
        Aggregator totals = span.totals;
        if (totals != null) {
            totals.code().write(totals, state + TOTALS, StateStore.NONE, out);
        }
        for (Distinct count : span.counts) {
            out.putSlot(count.target, distinct[count.column].countFrom(from));
        }
    }

    private static Optional<Column> distinctColumnOf(SpanGroup group) {
        return group.aggregator().accumulator(0) instanceof DistinctCount count
                ? Optional.of(count.column())
                : Optional.empty();
    }
}
