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
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateLimitException;
import io.millrace.state.internal.map.KeyTable;

/**
 * The base of the analytic steps, which append fields that are computed from the key's earlier rows. A key is removed
 * once it has no state.
 */
abstract class AnalyticStep extends KeyedStep implements ExpiringKeys {
    // Outcomes of answer(): the key has no state left, or it has some.
    static final int EMPTY = 0;
    static final int HAS_STATE = 1;

    /** The outcome for a row that is too late to answer. It has changed no state. */
    static final int LATE = 2;

    final KeyTable table;
    final StateTtl expiry;
    final FlatRow out;

    private final KeySelector keying;

    /** What such a step's class depends on. */
    record Frame(KeyLayout keys, Widening widening, int stateBytes, boolean expires) {
        static Frame of(AnalyticSpec spec, int stateBytes) {
            int expiryBytes = StateTtl.bytesFor(spec.ttlNs());
            return new Frame(
                    KeyLayout.of(spec.keying().columns(), stateBytes + expiryBytes),
                    new Widening(spec.keying().schema(), spec.output()),
                    stateBytes,
                    expiryBytes > 0);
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
        this.table = frame().keys().newTable(store);
        this.expiry = new StateTtl(context, table, 0, frame().stateBytes(), spec.ttlNs(), key -> {
            forget(key);
            return true;
        });
        this.out = context.newRow(spec.output());
    }

    public abstract Frame frame();

    public abstract void widen(FlatRow row, FlatRow wider);

    /**
     * Fills the added fields of {@link #out}, updates the key's state and returns the outcome. If it throws, the state
     * is unchanged.
     */
    abstract int answer(FlatRow row, long timeNs, long key);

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
        int outcome;
        try {
            if (frame().expires()) {
                expiry.setAsideIfExpired(table.addressAt(key), timeNs);
            }
            widen(row, out);
            outcome = answer(row, timeNs, key);
            if (outcome == EMPTY) {
                expiry.remove(table.addressAt(key));
            } else if (outcome == HAS_STATE && frame().expires()) {
                expiry.use(table.addressAt(key), timeNs);
            }
        } catch (Throwable cause) {
            expiry.takeBack(table.addressAt(key), isNew);
            context.reject(row, cause);
            return;
        }
        if (outcome == LATE) {
            context.late(row, timeNs);
            return;
        }
        passed.increment();
        next.onRow(out, timeNs);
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
