package io.millrace.operators.internal.analytic;

import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.Widening;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.operators.internal.codegen.Subclass;
import io.millrace.operators.internal.key.KeyLayout;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.operators.internal.keyedstate.ExpiringKeys;
import io.millrace.operators.internal.keyedstate.KeyedStep;
import io.millrace.operators.internal.keyedstate.StateTtl;
import io.millrace.operators.internal.logical.KeyedValues;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.operators.internal.spec.AnalyticSpec;
import io.millrace.operators.internal.transaction.Outcome;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateLimitException;
import io.millrace.state.internal.map.KeyTable;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The base of the analytic steps, which append fields that are computed from the key's earlier rows. A key is removed
 * once it has no state.
 */
abstract class AnalyticStep extends KeyedStep implements ExpiringKeys {
    final KeyTable table;
    final StateTtl expiry;
    final FlatRow out;

    private final KeySelector keying;
    final @Nullable Outcome outcome;

    /** What such a step's class depends on. */
    record Frame(KeyLayout keys, Widening widening, int stateBytes, boolean expires, boolean isTentative) {
        static Frame of(OperatorContext context, AnalyticSpec spec, int stateBytes) {
            int expiryBytes = StateTtl.bytesFor(spec.ttlNs());
            return new Frame(
                    KeyLayout.of(spec.keying().columns(), stateBytes + expiryBytes),
                    new Widening(spec.keying().schema(), spec.output()),
                    stateBytes,
                    expiryBytes > 0,
                    context.outcome() != null);
        }

        void writeMethods(Subclass subclass, boolean isInSlot) {
            implementLookUps(subclass, keys);
            keys.implementHit(subclass, "hit", expires || !isInSlot);
            widening.implement(subclass, "widen");
            subclass.implement("frame", code -> code.result(code.constant(this, Frame.class)));
        }
    }

    AnalyticStep(OperatorContext context, AnalyticSpec spec, Edge next) {
        super(context, next);
        this.keying = spec.keying();
        this.outcome = context.outcome();
        this.table = frame().keys().newTable(store);
        this.expiry = new StateTtl(context, table, 0, frame().stateBytes(), spec.ttlNs(), key -> {
            forget(key);
            return true;
        });
        this.out = context.newRow(spec.output());
    }

    public abstract Frame frame();

    public abstract void widen(FlatRow row, FlatRow wider);

    /** Fills the added fields of {@link #out}, and changes no state. It returns false for a row that is too late to answer. */
    abstract boolean answer(FlatRow row, long timeNs, long key);

    /** Updates the key's state by the row that was just answered, and says whether the key has any. */
    abstract boolean remember(FlatRow row, long key);

    /** Receives each watermark. */
    abstract void onTimeReached(long watermarkNs, long silenceNs);

    /** Resets a key's value to empty. */
    abstract void forget(long address);

    /** Describes a key's states for the logical form. */
    abstract StateStruct states();

    @PerStep
    @Override
    public void onRow(FlatRow row, long timeNs) {
        long key = hit(table, row);
        if (key == 0) {
            onRowOfOtherKey(row, timeNs);
        } else {
            onRowOf(key, false, row, timeNs);
        }
    }

    @PerStep(inlined = false)
    void onRowOfOtherKey(FlatRow row, long timeNs) {
        int keysBefore = table.size();
        long key;
        try {
            key = findOrInsert(table, row);
        } catch (StateLimitException full) {
            context.reject(row, full);
            return;
        }
        onRowOf(key, table.size() > keysBefore, row, timeNs);
    }

    @PerStep
    void onRowOf(long key, boolean isNew, FlatRow row, long timeNs) {
        boolean isAnswered;
        try {
            if (frame().expires()) {
                expiry.setAsideIfExpired(table.addressAt(key), timeNs);
            }
            widen(row, out);
            isAnswered = answer(row, timeNs, key);
            if (isAnswered && !frame().isTentative()) {
                keep(key, row, timeNs);
            }
        } catch (Throwable cause) {
            expiry.takeBack(table.addressAt(key), isNew);
            context.reject(row, cause);
            return;
        }
        if (!isAnswered) {
            context.late(row, timeNs);
            return;
        }
        passed.increment();
        if (frame().isTentative()) {
            passOnAndSettle(key, isNew, row, timeNs);
        } else {
            next.onRow(out, timeNs);
        }
    }

    @PerStep
    void passOnAndSettle(long key, boolean isNew, FlatRow row, long timeNs) {
        Outcome own = Objects.requireNonNull(outcome);
        own.begin();
        next.onRow(out, timeNs);
        if (!own.isKept()) {
            expiry.takeBack(table.addressAt(key), isNew);
            return;
        }
        try {
            keep(key, row, timeNs);
        } catch (StateLimitException full) {
            context.reject(row, full);
        }
    }

    @PerStep
    void keep(long key, FlatRow row, long timeNs) {
        if (!remember(row, key)) {
            expiry.remove(table.addressAt(key));
        } else if (frame().expires()) {
            expiry.use(table.addressAt(key), timeNs);
        }
    }

    @PerStep
    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        onTimeReached(watermarkNs, silenceNs);
        if (frame().expires()) {
            expiry.onWatermark(watermarkNs, silenceNs);
        }
        next.onWatermark(watermarkNs, silenceNs);
    }

    @Override
    public boolean needsWatermarks() {
        return passesWatermarks || frame().expires();
    }

    @Override
    public void persist(SavedFields fields) {
        table.persist(fields);
        expiry.persist(fields);
    }

    @Override
    public final StateTtl expiry() {
        return expiry;
    }

    @Override
    public final KeyedValues keyedValues() {
        StateStruct struct = new StateStruct(store).field("states", 0, states());
        return new KeyedValues(keying, access(frame().keys(), table), expiry.addTo(struct));
    }
}
