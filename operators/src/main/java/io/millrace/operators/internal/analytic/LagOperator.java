package io.millrace.operators.internal.analytic;

import io.millrace.operators.RowMapper;
import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.Projection;
import io.millrace.operators.internal.codegen.MethodCode;
import io.millrace.operators.internal.codegen.MethodCode.Value;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.operators.internal.codegen.StepCompiler;
import io.millrace.operators.internal.codegen.Subclass;
import io.millrace.operators.internal.logical.StateCodec;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.spec.LagSpec;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Appends to each row values from earlier rows of its key. A key's value holds its {@link Lag}s side by side. */
public abstract class LagOperator extends AnalyticStep {
    private final List<LagSpec.Field> fields;
    private final Lags lags;
    private final LagTime time;

    /** Null if the rows hold the values as they are. */
    private final @Nullable Projection arguments;
    /** Whether the row that was answered last is its key's newest, in a step by time. */
    private boolean isOnFastPath;

    /** One job's lags. */
    public static final class Lags {
        private final StateStore store;
        private final Lag[] all;
        final LagTime time;

        Lags(StateStore store, List<Lag> all, LagTime time) {
            this.time = time;
            this.store = store;
            this.all = all.toArray(Lag[]::new);
        }

        public StateStore store() {
            return store;
        }

        public Lag at(int index) {
            return all[index];
        }
    }

    /**
     * What the generated code knows of one lag.
     *
     * @param constant the lag, if it can be a constant; null if each job has its own
     * @param ordered its fast path for in-order rows, if the step is by time and all its lags have one
     */
    record LagLayout(
            LagSpec.Field field,
            @Nullable ShortLag constant,
            @Nullable OrderedLag ordered,
            Column target) {}

    record Shape(Frame frame, List<LagLayout> layouts, boolean projects, boolean isInSlot, boolean isTimed)
            implements StepCompiler.Shape {
        @Override
        public void writeMethods(Subclass subclass) {
            frame.writeMethods(subclass, isInSlot);
            List<Consumer<MethodCode>> writes = new ArrayList<>();
            List<Consumer<MethodCode>> adds = new ArrayList<>();
            for (int i = 0; i < layouts.size(); i++) {
                int index = i;
                LagSpec.Field field = layouts.get(i).field;
                writes.add(code -> code.run(call(code, index, "write", layouts.get(index).target)));
                adds.add(code -> code.when(
                        code.call(code.constant(field, LagSpec.Field.class), "remembers", code.argument(3)),
                        () -> code.run(call(code, index, "add", field.value()))));
            }
            subclass.implement("writeAll", writes);
            subclass.implement("addAll", adds);
            subclass.implement("canTakeFastPath", code -> {
                for (LagLayout layout : layouts) {
                    if (layout.ordered != null) {
                        Value lag = code.constant(layout.ordered, OrderedLag.class);
                        code.unless(
                                code.call(lag, "canTakeFastPath", code.argument(0), code.argument(1)),
                                () -> code.result(code.number(0)));
                    }
                }
                code.result(code.number(layouts.get(0).ordered == null ? 0 : 1));
            });
        }

        private Value call(MethodCode code, int index, String method, Column column) {
            ShortLag constant = layouts.get(index).constant;
            OrderedLag ordered = layouts.get(index).ordered;
            if (ordered != null) {
                return code.call(
                        code.constant(ordered, OrderedLag.class),
                        method,
                        code.argument(0),
                        code.argument(1),
                        code.argument(3),
                        code.constant(column, Column.class));
            }
            return code.call(
                    constant == null
                            ? code.call(code.argument(0), "at", code.number(index))
                            : code.constant(constant, Lag.class),
                    method,
                    code.call(code.argument(0), "store"),
                    code.argument(1),
                    code.argument(2),
                    code.argument(3),
                    code.constant(column, Column.class));
        }
    }

    LagOperator(OperatorContext context, LagSpec spec, Lags lags, Edge next) {
        super(context, spec, next);
        this.fields = spec.fields();
        this.lags = lags;
        this.time = lags.time;
        Supplier<RowMapper> mappers = spec.arguments();
        this.arguments = mappers == null
                ? null
                : new Projection(FlatRow.allocate(spec.values(), FlatRow.MAX_BYTES), mappers.get());
    }

    public static Operator of(OperatorContext context, LagSpec spec, Edge next) {
        List<Lag> lags = new ArrayList<>();
        List<LagLayout> layouts = new ArrayList<>();
        Column[] targets = Column.allOf(spec.output());
        LagTime time = new LagTime(spec.latenessNs(), spec.statesLateness());
        boolean hasFastPath = spec.isByTime()
                && spec.fields().size() <= ShortLag.MAX_LAGS
                && spec.fields().stream().noneMatch(field -> field.value().isVariable());
        int offset = 0;
        for (LagSpec.Field field : spec.fields()) {
            Schema kept = context.stored(field.kept());
            Column value = Column.allOf(kept)[0];
            ShortLag inSlot = !spec.isByTime()
                            && field.rows() <= ShortLag.MAX_ROWS
                            && spec.fields().size() <= ShortLag.MAX_LAGS
                    ? new ShortLag(offset, field.rows(), value)
                    : null;
            Lag lag = spec.isByTime()
                    ? new TimedLag(context.store(), offset, field.rows(), value, time)
                    : inSlot == null ? new LongLag(context.store(), offset, field.rows(), kept) : inSlot;
            OrderedLag ordered = hasFastPath ? new OrderedLag(offset, field.rows(), value) : null;
            layouts.add(new LagLayout(
                    field,
                    inSlot,
                    ordered,
                    targets[targets.length - spec.fields().size() + lags.size()]));
            lags.add(lag);
            offset += lag.sizeBytes();
        }
        Shape shape = new Shape(
                Frame.of(context, spec, offset),
                layouts,
                spec.arguments() != null,
                lags.stream().allMatch(Lag::isInSlot),
                spec.isByTime());
        Lags own = new Lags(context.store(), lags, time);
        return context.compiler()
                .newInstance(MethodHandles.lookup(), LagOperator.class, shape, context, spec, own, next);
    }

    abstract Shape shape();

    abstract void writeAll(Lags own, long key, long address, FlatRow wider);

    abstract boolean canTakeFastPath(Lags own, long key);

    abstract void addAll(Lags own, long key, long address, FlatRow values);

    @PerStep
    @Override
    boolean answer(FlatRow row, long timeNs, long key) {
        if (shape().projects()) {
            Projection own = Objects.requireNonNull(arguments);
            own.mapper().map(row, own.out().clear());
        }
        if (shape().isTimed()) {
            time.rowNs = timeNs;
            if (context.isAwaited()) {
                time.wasAwaited = true;
            }
            isOnFastPath = canTakeFastPath(lags, key);
            if (!isOnFastPath) {
                return answerByTime(key);
            }
        }
        writeAll(lags, key, addressOf(key), out);
        return true;
    }

    @PerStep
    @Override
    boolean remember(FlatRow row, long key) {
        FlatRow values = shape().projects() ? Objects.requireNonNull(arguments).out() : row;
        if (shape().isTimed() && !isOnFastPath) {
            return rememberByTime(values, key);
        }
        addAll(lags, key, addressOf(key), values);
        // Each lag's first word is 0 only while it is empty.
        return Memory.getLong(key) != 0 || hasState(key);
    }

    @PerStep
    long addressOf(long key) {
        return shape().isInSlot() || shape().isTimed() ? StateStore.NONE : table.addressAt(key);
    }

    @PerStep(inlined = false)
    boolean answerByTime(long key) {
        long address = table.addressAt(key);
        time.isLate = false;
        for (int i = 0; i < lags.all.length; i++) {
            lags.at(i).write(store, key, address, out, shape().layouts().get(i).target());
        }
        return !time.isLate;
    }

    @PerStep(inlined = false)
    boolean rememberByTime(FlatRow values, long key) {
        long address = table.addressAt(key);
        for (int i = 0; i < lags.all.length; i++) {
            if (fields.get(i).remembers(values)) {
                lags.at(i).add(store, key, address, values, fields.get(i).value());
            }
        }
        return hasState(key);
    }

    @PerStep
    @Override
    void onTimeReached(long watermarkNs, long silenceNs) {
        if (shape().isTimed()) {
            time.reachedNs = Operator.reachedNs(time.reachedNs, watermarkNs, silenceNs);
        }
    }

    @Override
    public final boolean needsWatermarks() {
        return shape().isTimed() || super.needsWatermarks();
    }

    @Override
    public final void persist(SavedFields saved) {
        super.persist(saved);
        time.reachedNs = saved.keep(time.reachedNs);
        time.wasAwaited = saved.keep(time.wasAwaited);
    }

    @Override
    public final StateValues stepValues() {
        return super.stepValues().with("watermark", time.reachedNs).with("awaited", time.wasAwaited ? 1L : 0L);
    }

    @Override
    public final void loadStep(StateValues step, Predicate<FlatRow> share) {
        super.loadStep(step, share);
        time.reachedNs = step.has("watermark") ? step.number("watermark") : NO_TIME;
        time.wasAwaited = step.has("awaited") && step.number("awaited") != 0;
    }

    @Override
    final void forget(long address) {
        for (Lag lag : lags.all) {
            lag.clear(store, address);
        }
    }

    @Override
    final StateStruct states() {
        StateStruct states = new StateStruct(store);
        for (int i = 0; i < fields.size(); i++) {
            StateCodec list = lags.at(i).codec(store, fields.get(i).kept());
            states.field(LagSpec.stateName(i), 0, new StateStruct(store).field("list", 0, list));
        }
        return states;
    }

    private boolean hasState(long key) {
        for (Lag lag : lags.all) {
            if (!lag.isEmpty(key)) {
                return true;
            }
        }
        return false;
    }
}
