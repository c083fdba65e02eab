package io.millrace.operators.internal.window;

import io.millrace.operators.RowMapper;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.OutOfLine;
import io.millrace.operators.internal.Projection;
import io.millrace.operators.internal.aggregate.Parts;
import io.millrace.operators.internal.key.KeyCodec;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.OffHeapMap;
import io.millrace.state.internal.TableProbe;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/** The unfired tumbling window of the last row, which is nearly always the next row's too. One thread owns it. */
final class CurrentWindow {
    private final Groups groups;
    private OffHeapMap map;
    private long startNs;
    private long endNs;

    /** @param longKey see {@link KeyCodec#longKey} */
    record Shape(
            boolean projects, boolean readsText, @Nullable Column longKey, int valueBytes) {}

    /** One job's objects. The last two are null unless the shape projects. */
    record Live(
            CurrentWindow window,
            Groups groups,
            Parts parts,
            TableProbe probe,
            OperatorContext context,
            Operator operator,
            OutOfLine.Step otherWindow,
            @Nullable RowMapper mapper,
            @Nullable FlatRow arguments) {}

    CurrentWindow(Groups groups) {
        this.groups = groups;
        this.map = groups.keys.newMap(groups.store, 0);
    }

    /** Takes this window's rows, and leaves all else to the operator. For aggregates that run no user's code. */
    Operator front(OperatorContext context, Operator operator) {
        Projection arguments = groups.arguments;
        return context.specializer()
                .newInstance(
                        MethodHandles.lookup(),
                        FrontTemplate.class,
                        Operator.class,
                        new Shape(
                                arguments != null,
                                groups.aggregator.readsText(),
                                groups.keys.longKey(),
                                groups.aggregator.sizeBytes()),
                        new Live(
                                this,
                                groups,
                                groups.aggregator.unrolled(),
                                groups.store.probe(),
                                context,
                                operator,
                                operator::onRow,
                                arguments == null ? null : arguments.mapper(),
                                arguments == null ? null : arguments.out()));
    }

    boolean holds(long timeNs) {
        return timeNs >= startNs && timeNs < endNs;
    }

    OffHeapMap map() {
        return map;
    }

    void moveTo(OffHeapMap newMap, long newStartNs, long newEndNs) {
        groups.store.probe().forget();
        map = newMap;
        startNs = newStartNs;
        endNs = newEndNs;
    }

    void leave() {
        endNs = startNs;
    }
}
