package io.millrace.operators.internal.lookback;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.accumulator.DistinctCount;
import io.millrace.operators.internal.aggregate.Computation;
import io.millrace.operators.internal.aggregate.PercentileAccumulator;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateLimitException;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.RankUnion;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The rows of a key that has outgrown its {@link ShortHistory}, and the caches that keep a row's cost from growing with them. Each row
 * goes through {@link #answer}, and then {@link #keep} or {@link #retract}.
 *
 * <pre>
 * key    | row log | each span |
 * span   | where its range last began | the cache of each of its range aggregators |
 * </pre>
 */
final class LongHistory {
    @SuppressWarnings("ArrayRecordComponent") // Never compared, and a list would need an iterator for each row.
    private record Span(long length, int offset, RangeAggregator[] aggregators) {}

    final RowLog log;
    private final StateStore store;
    private final boolean byTime;
    private final Span[] spans;
    private final RangeAggregator[] aggregators;
    private final long longest;
    private final int keyBytes;
    private long position;

    LongHistory(StateStore store, Schema stored, boolean byTime, List<SpanGroup> groups) {
        this.store = store;
        this.byTime = byTime;
        this.log = new RowLog(store, stored);
        List<Span> all = new ArrayList<>();
        int offset = RowLog.KEY_BYTES;
        for (long length : groups.stream().map(SpanGroup::length).distinct().toList()) {
            int spanOffset = offset;
            offset += Long.BYTES;
            List<RangeAggregator> own = new ArrayList<>();
            for (SpanGroup group : groups) {
                if (group.length() == length) {
                    own.add(aggregator(group, offset));
                    offset += own.get(own.size() - 1).keyBytes();
                }
            }
            all.add(new Span(length, spanOffset, own.toArray(RangeAggregator[]::new)));
        }
        this.spans = all.toArray(Span[]::new);
        this.aggregators =
                all.stream().flatMap(span -> Arrays.stream(span.aggregators)).toArray(RangeAggregator[]::new);
        this.longest = spans[spans.length - 1].length;
        this.keyBytes = offset;
    }

    int keyBytes() {
        return keyBytes;
    }

    /** Inserts a row, and writes its results. If that fails, the row is taken out again. */
    void answer(long key, FlatRow row, long timeNs, FlatRow out) {
        for (RangeAggregator each : aggregators) {
            each.aggregator.prepare(row);
        }
        log.pointAt(key);
        position = byTime ? log.seekAfter(log.end(), timeNs) : log.end();
        log.insert(position, timeNs, row);
        for (RangeAggregator each : aggregators) {
            each.onInserted(position);
        }
        try {
            for (Span span : spans) {
                long from = start(span, position);
                store.putLong(key + span.offset, from);
                for (RangeAggregator each : span.aggregators) {
                    each.write(from, position + 1, out);
                }
            }
        } catch (StateLimitException full) {
            throw full;
        } catch (RuntimeException refused) {
            retract();
            throw refused;
        }
    }

    /** Commits the last row, and frees those of its key that no row from {@code closedNs} on can need. */
    void keep(long closedNs) {
        long first = byTime ? log.seek(log.first(), Durations.plus(closedNs, -longest)) : log.end() - longest;
        if (first > log.first()) {
            for (RangeAggregator each : aggregators) {
                each.onDropping(first);
            }
            log.dropBefore(first);
        }
    }

    /** Takes out the last row, which was answered. */
    void retract() {
        for (RangeAggregator each : aggregators) {
            each.onRemoving(position);
        }
        log.remove(position);
    }

    /** Writes the results as of the key's latest row. */
    void writeLatest(long key, FlatRow out) {
        log.pointAt(key);
        for (Span span : spans) {
            for (RangeAggregator each : span.aggregators) {
                each.writeAfresh(start(span, log.end() - 1), log.end(), out);
            }
        }
    }

    /** Frees all that a key's bytes point at. */
    void free(long key) {
        log.pointAt(key);
        for (RangeAggregator each : aggregators) {
            each.forget();
        }
        log.dropBefore(log.end());
    }

    void persist(SavedFields fields) {
        for (RangeAggregator each : aggregators) {
            each.persist(fields);
        }
    }

    StateStruct struct() {
        StateStruct key = log.struct();
        for (RangeAggregator each : aggregators) {
            each.declare(key);
        }
        return key;
    }

    private long start(Span span, long last) {
        return byTime
                ? log.seek(store.getLong(log.key() + span.offset), Durations.plus(log.timeNs(last), -span.length))
                : Math.max(log.first(), last + 1 - span.length);
    }

    private RangeAggregator aggregator(SpanGroup group, int offset) {
        RangeAggregator cache = switch (group.footprint()) {
            case BOUNDED -> new PivotTotals(store, log, group.aggregator(), offset, group.keptRows());
            case BAG -> new MovingBag(store, log, group.aggregator(), offset);
            case LIST -> new RangeAggregator(store, log, group.aggregator());
        };
        return !byTime || group.footprint() == Computation.Footprint.LIST
                ? cache
                : new IndexedRange(cache, index(group, cache), group.length(), offset);
    }

    private RangeIndex index(SpanGroup group, RangeAggregator cache) {
        if (group.firstAccumulator() instanceof DistinctCount distinct) {
            return new DistinctIndex(store, log, distinct.column(), group.firstTarget(), group.length());
        }
        return new TimeBuckets(
                cache,
                group.firstAccumulator() instanceof PercentileAccumulator percentile
                        ? new TimeBuckets.Percentile(percentile, new RankUnion(percentile.trees()), group.firstTarget())
                        : null);
    }
}
