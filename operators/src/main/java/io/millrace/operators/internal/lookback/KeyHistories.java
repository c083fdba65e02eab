package io.millrace.operators.internal.lookback;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.RowTrimmer;
import io.millrace.operators.internal.aggregate.AggregateSpec;
import io.millrace.operators.internal.aggregate.Aggregator;
import io.millrace.operators.internal.aggregate.Computation;
import io.millrace.operators.internal.key.KeyCodec;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.operators.internal.keyedstate.StateTtl;
import io.millrace.operators.internal.logical.KeyAccess;
import io.millrace.operators.internal.logical.KeyedValues;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.spec.LookBackSpec;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.map.OffHeapMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * Every key's rows in one order, of time or of arrival, and the spans that are answered from them. Each row goes
 * through {@link #answer}, and then {@link #keep} or {@link #retract}.
 *
 * <pre>
 * key    | row log | each span |
 * span   | where its range last began | the cache of each of its range aggregators |
 * </pre>
 */
final class KeyHistories {
    @SuppressWarnings("ArrayRecordComponent") // Never compared, and a list would need an iterator for each row.
    private record Span(long length, int offset, RangeAggregator[] aggregators) {}

    private final StateStore store;
    private final boolean byTime;
    private final RowTrimmer trimmer;
    private final RowLog log;
    private final Span[] spans;
    private final RangeAggregator[] aggregators;
    private final long longest;
    private final KeyCodec codec;
    private final OffHeapMap keys;
    private final StateTtl expiry;

    private boolean holdsRow;
    private long position;

    /** {@code byLength} has the aggregates of each span, by its nanoseconds or its rows. */
    KeyHistories(OperatorContext context, LookBackSpec spec, boolean byTime, Map<Long, List<AggregateSpec>> byLength) {
        Schema input = spec.grouping().input();
        this.store = context.store();
        this.byTime = byTime;
        this.trimmer = new RowTrimmer(
                input,
                byLength.values().stream()
                        .flatMap(List::stream)
                        .flatMap(each -> each.computation().fields(input).stream())
                        .toList());
        this.log = new RowLog(store, context.stored(trimmer.schema()));
        List<Span> all = new ArrayList<>();
        int offset = RowLog.KEY_BYTES;
        for (Map.Entry<Long, List<AggregateSpec>> span : byLength.entrySet()) {
            RangeAggregator[] ofSpan = aggregators(context, span.getValue(), spec.output(), offset + Long.BYTES);
            all.add(new Span(span.getKey(), offset, ofSpan));
            offset += Long.BYTES
                    + Arrays.stream(ofSpan).mapToInt(RangeAggregator::keyBytes).sum();
        }
        this.spans = all.toArray(Span[]::new);
        this.aggregators =
                all.stream().flatMap(span -> Arrays.stream(span.aggregators)).toArray(RangeAggregator[]::new);
        this.longest = Collections.max(byLength.keySet());
        long ttlNs = byTime ? longest : spec.ttlNs();
        this.codec = KeyCodec.of(spec.grouping().keyColumns());
        this.keys = codec.newMap(store, offset + StateTtl.bytesFor(ttlNs));
        this.expiry = new StateTtl(context, keys, 0, offset, ttlNs, this::forget);
    }

    /** Inserts a row, and writes its results. */
    void answer(FlatRow values, long timeNs, FlatRow out) {
        FlatRow row = trimmer.trim(values);
        for (RangeAggregator each : aggregators) {
            each.aggregator.prepare(row);
        }
        long key = codec.findOrInsert(keys, values);
        if (!byTime) {
            expiry.setAsideIfExpired(key, timeNs);
        }
        log.pointAt(key);
        position = byTime && timeNs != Operator.END_OF_TIME ? log.seek(log.end(), timeNs + 1) : log.end();
        log.insert(position, timeNs, row);
        holdsRow = true;
        for (RangeAggregator each : aggregators) {
            each.onInserted(position);
        }
        for (Span span : spans) {
            long from = start(span, position);
            store.putLong(log.key() + span.offset, from);
            for (RangeAggregator each : span.aggregators) {
                each.write(from, position + 1, out);
            }
        }
    }

    /** Commits the last row, and frees those of its key that no row from {@code closedNs} on can need. */
    void keep(long timeNs, long closedNs) {
        holdsRow = false;
        long first = byTime ? log.seek(log.first(), Durations.plus(closedNs, -longest)) : log.end() - longest;
        if (first > log.first()) {
            for (RangeAggregator each : aggregators) {
                each.onDropping(first);
            }
            log.dropBefore(first);
        }
        expiry.use(log.key(), timeNs);
    }

    /** Removes the last row again, if it was inserted. */
    void retract() {
        if (holdsRow) {
            holdsRow = false;
            for (RangeAggregator each : aggregators) {
                each.onRemoving(position);
            }
            log.remove(position);
            if (!expiry.revive(log.key()) && log.first() == log.end()) {
                forgetCaches();
                expiry.remove(log.key());
            }
        }
    }

    void expire(long reachedNs, long closedNs) {
        expiry.expireBefore(byTime ? closedNs : reachedNs);
    }

    /** Writes the results as of the key's latest row, if it has one. */
    void writeLatest(FlatRow keyRow, FlatRow out) {
        long key = codec.find(keys, keyRow);
        if (key == StateStore.NONE) {
            return;
        }
        log.pointAt(key);
        for (Span span : spans) {
            for (RangeAggregator each : span.aggregators) {
                each.writeAfresh(start(span, log.end() - 1), log.end(), out);
            }
        }
    }

    void persist(SavedFields fields) {
        keys.persist(fields);
        expiry.persist(fields);
        for (RangeAggregator each : aggregators) {
            each.aggregator.persist(fields);
        }
    }

    /** Its name in the logical form. */
    String name() {
        return byTime ? "byTime" : "byRows";
    }

    StateValues stepValues() {
        return expiry.stepValues();
    }

    void loadStep(StateValues step) {
        expiry.loadStep(step);
    }

    KeyedValues keyedValues(KeySelector keying) {
        StateStruct key = log.struct();
        for (RangeAggregator each : aggregators) {
            each.declare(key);
        }
        return new KeyedValues(keying, KeyAccess.of(codec, keys), expiry.addTo(key));
    }

    private long start(Span span, long last) {
        return byTime
                ? log.seek(store.getLong(log.key() + span.offset), Durations.plus(log.timeNs(last), -span.length))
                : Math.max(log.first(), last + 1 - span.length);
    }

    private boolean forget(long key) {
        log.pointAt(key);
        forgetCaches();
        log.dropBefore(log.end());
        return true;
    }

    private void forgetCaches() {
        for (RangeAggregator each : aggregators) {
            each.forget();
        }
    }

    private RangeAggregator[] aggregators(
            OperatorContext context, List<AggregateSpec> specs, Schema output, int firstOffset) {
        List<RangeAggregator> made = new ArrayList<>();
        int offset = firstOffset;
        for (Computation.Footprint footprint : Computation.Footprint.values()) {
            List<AggregateSpec> alike = specs.stream()
                    .filter(spec -> spec.computation().footprint() == footprint)
                    .toList();
            if (!alike.isEmpty()) {
                Aggregator aggregator = new Aggregator(context, trimmer.schema(), List.of(), alike, output, true);
                RangeAggregator range = switch (footprint) {
                    case BOUNDED ->
                        new PivotTotals(
                                store,
                                log,
                                aggregator,
                                offset,
                                alike.stream()
                                        .mapToInt(spec -> spec.computation().keptRows())
                                        .max()
                                        .orElseThrow());
                    case BAG -> new MovingBags(store, log, aggregator, offset);
                    case LIST -> new RangeAggregator(store, log, aggregator);
                };
                made.add(range);
                offset += range.keyBytes();
            }
        }
        return made.toArray(RangeAggregator[]::new);
    }
}
