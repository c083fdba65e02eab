package io.millrace.operators.internal.aggregate;

import io.millrace.operators.internal.Projection;
import io.millrace.operators.internal.Specializer;
import io.millrace.operators.internal.key.KeyCodec;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.LongKeyMap;
import io.millrace.state.internal.OffHeapMap;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.TableProbe;
import java.lang.invoke.MethodHandles;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** The hot path of aggregation, as a {@link Specializer} template. One copy runs four aggregates, and calls another for the rest. */
final class AdderTemplate implements Adder {
    static final int PARTS = 4;

    private static final Constants FIXED = Specializer.constants(MethodHandles.lookup(), Constants.class);

    // The JIT won't inline an accessor whose type has never been loaded, as this one's may not be.
    private static final @Nullable Projection ARGUMENTS = FIXED.arguments();

    private static final @Nullable Column LONG_KEY = FIXED.keys().longKey();
    private static final int VALUE_BYTES = FIXED.aggregator().sizeBytes();
    private static final TableProbe PROBE = FIXED.store().probe();
    private static final UnsafeBuffer PROBE_PAGE = PROBE.page();

    record Constants(
            Aggregator aggregator,
            StateStore store,
            KeyCodec keys,
            @Nullable Projection arguments,
            boolean readsText,
            Aggregator.@Nullable Part first,
            Aggregator.@Nullable Part second,
            Aggregator.@Nullable Part third,
            Aggregator.@Nullable Part fourth,
            @Nullable Adder rest) {}

    @Override
    public void add(OffHeapMap groups, FlatRow row, long timeNs) {
        FlatRow values = ARGUMENTS == null ? row : ARGUMENTS.apply(row);
        if (values == null) {
            return;
        }
        if (FIXED.readsText()) {
            FIXED.aggregator().prepare(values);
        }
        if (LONG_KEY == null) {
            lookUpAndAdd(groups, values, timeNs);
            return;
        }
        long key = values.slot(LONG_KEY); // 0 for NULL, which the probe never serves.
        long group = PROBE.firstChoice(key, VALUE_BYTES);
        if (PROBE.serves(groups, key) && TableProbe.holds(PROBE_PAGE, group, key, VALUE_BYTES)) {
            accumulate(values, timeNs, PROBE_PAGE, group);
        } else {
            OutOfLine.lookUpAndAdd(this, groups, values, timeNs);
        }
    }

    @Override
    public void lookUpAndAdd(OffHeapMap groups, FlatRow values, long timeNs) {
        long group = FIXED.keys().findOrInsert(groups, values);
        if (LONG_KEY != null) {
            PROBE.aimAt((LongKeyMap) groups);
        }
        accumulate(values, timeNs, FIXED.store().write(group), group);
    }

    @Override
    public void accumulate(FlatRow values, long timeNs, UnsafeBuffer page, long group) {
        // Spelt out, since a helper would be shared by all four and be compiled for none.
        if (FIXED.first() != null
                && !FIXED.first()
                        .accumulator()
                        .add(values, timeNs, page, group + FIXED.first().offset())) {
            throw FIXED.aggregator().refusal(FIXED.first(), values, page, group);
        }
        if (FIXED.second() != null
                && !FIXED.second()
                        .accumulator()
                        .add(values, timeNs, page, group + FIXED.second().offset())) {
            throw FIXED.aggregator().refusal(FIXED.second(), values, page, group);
        }
        if (FIXED.third() != null
                && !FIXED.third()
                        .accumulator()
                        .add(values, timeNs, page, group + FIXED.third().offset())) {
            throw FIXED.aggregator().refusal(FIXED.third(), values, page, group);
        }
        if (FIXED.fourth() != null
                && !FIXED.fourth()
                        .accumulator()
                        .add(values, timeNs, page, group + FIXED.fourth().offset())) {
            throw FIXED.aggregator().refusal(FIXED.fourth(), values, page, group);
        }
        if (FIXED.rest() != null) {
            FIXED.rest().accumulate(values, timeNs, page, group);
        }
    }
}
