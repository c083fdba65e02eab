package io.millrace.operators.internal.lookback;

import io.millrace.operators.internal.CompiledStep;
import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.Projection;
import io.millrace.operators.internal.Widening;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.operators.internal.codegen.StepCompiler;
import io.millrace.operators.internal.codegen.Subclass;
import io.millrace.operators.internal.logical.KeyedValues;
import io.millrace.operators.internal.logical.StateSource;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.logical.Stateful;
import io.millrace.operators.internal.spec.LookBackSpec;
import io.millrace.operators.internal.transaction.Outcome;
import io.millrace.row.BadRowException;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.RowText;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateLimitException;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Emits each row at once, with aggregates over its key's recent rows. */
public abstract class LookBackOperator extends CompiledStep implements Stateful {
    private static final int MAX_SHOWN_CHARS = 200;

    private final LookBackSpec spec;
    private final long latenessNs;
    private final @Nullable Projection arguments;
    private final KeyHistories[] histories;
    private final KeyHistories first;

    /** Only a step with spans of both time and rows has two. */
    private final @Nullable KeyHistories second;

    private final FlatRow result;
    private final @Nullable Outcome outcome;
    private long reachedNs = NO_TIME;

    /** Rows before this time are late. */
    private long closedNs = NO_TIME;

    record Shape(Widening widening, boolean isTentative) implements StepCompiler.Shape {
        @Override
        public void writeMethods(Subclass subclass) {
            widening.implement(subclass, "widen");
        }
    }

    LookBackOperator(OperatorContext context, LookBackSpec spec, Edge next) {
        super(context, next);
        this.spec = spec;
        this.latenessNs = spec.latenessNs();
        this.arguments = spec.grouping().projection(context);
        this.histories = Stream.of(true, false)
                .filter(byTime -> !spec.byLength(byTime).isEmpty())
                .map(byTime -> KeyHistories.of(context, spec, byTime))
                .toArray(KeyHistories[]::new);
        this.first = histories[0];
        this.second = histories.length > 1 ? histories[1] : null;
        this.outcome = context.outcome();
        this.result = context.newRow(spec.output());
    }

    public static Operator of(OperatorContext context, LookBackSpec spec, Edge next) {
        Shape shape = new Shape(new Widening(spec.stream(), spec.output()), context.outcome() != null);
        return context.compiler()
                .newInstance(MethodHandles.lookup(), LookBackOperator.class, shape, context, spec, next);
    }

    abstract Shape shape();

    abstract void widen(FlatRow row, FlatRow wider);

    @PerStep
    @Override
    public void onRow(FlatRow row, long timeNs) {
        if (timeNs < closedNs) {
            context.late(row, timeNs);
            return;
        }
        try {
            FlatRow values = arguments == null
                    ? row
                    : Projection.checked(
                            arguments.mapper().map(row, arguments.out().clear()), arguments.out());
            if (values == null) {
                return;
            }
            widen(row, result);
            answer(values, timeNs);
            if (!shape().isTentative()) {
                keep(timeNs);
            }
        } catch (Throwable cause) {
            context.reject(row, cause);
            return;
        }
        passed.increment();
        if (shape().isTentative()) {
            passOnAndSettle(row, timeNs);
        } else {
            next.onRow(result, timeNs);
        }
    }

    @PerStep
    void passOnAndSettle(FlatRow row, long timeNs) {
        Outcome own = Objects.requireNonNull(outcome);
        own.begin();
        next.onRow(result, timeNs);
        if (!own.isKept()) {
            for (KeyHistories history : histories) {
                history.retract();
            }
            return;
        }
        try {
            keep(timeNs);
        } catch (StateLimitException full) {
            context.reject(row, full);
        }
    }

    @PerStep
    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        reachedNs = Operator.reachedNs(reachedNs, watermarkNs, silenceNs);
        closedNs = Operator.heldBackNs(reachedNs, latenessNs);
        first.expire(reachedNs, closedNs);
        if (second != null) {
            second.expire(reachedNs, closedNs);
        }
        next.onWatermark(watermarkNs, silenceNs);
    }

    @Override
    public void persist(SavedFields fields) {
        for (KeyHistories history : histories) {
            history.persist(fields);
        }
        reachedNs = fields.keep(reachedNs);
        closedNs = fields.keep(closedNs);
    }

    @Override
    public StateValues stepValues() {
        StateValues step = StateValues.NONE.with("reached", reachedNs).with("closed", closedNs);
        for (KeyHistories history : histories) {
            step = step.with(history.name(), history.stepValues());
        }
        return step;
    }

    /** A key may be in either history, or in both. */
    @Override
    public Stream<Entry> entries(long namespace) {
        List<KeyedValues> all = keyedValues();
        Stream<Entry> entries = all.get(0).entries();
        if (all.size() > 1) {
            entries = Stream.concat(
                    entries, all.get(1).entries().filter(entry -> all.get(0).find(entry.key()) == null));
        }
        return entries.map(entry -> new Entry(entry.key(), valuesOf(entry.key(), all)));
    }

    @Override
    public @Nullable StateValues find(long namespace, FlatRow key) {
        List<KeyedValues> all = keyedValues();
        return all.stream().anyMatch(each -> each.find(key) != null) ? valuesOf(key, all) : null;
    }

    @Override
    public void load(List<? extends StateSource> sources, Predicate<FlatRow> share) {
        List<KeyedValues> all = keyedValues();
        for (StateSource source : sources) {
            StateValues step = source.stepValues();
            reachedNs = step.number("reached");
            closedNs = step.number("closed");
            for (int i = 0; i < histories.length; i++) {
                String name = histories[i].name();
                KeyedValues keys = all.get(i);
                if (step.has(name)) {
                    histories[i].loadStep(step.values(name));
                    source.entries(ONLY_NAMESPACE)
                            .filter(entry -> share.test(entry.key()))
                            .forEach(entry -> {
                                if (entry.values().get(name) instanceof StateValues own) {
                                    keys.load(entry.key(), own);
                                }
                            });
                }
            }
        }
    }

    private List<KeyedValues> keyedValues() {
        return Arrays.stream(histories).map(KeyHistories::keyedValues).toList();
    }

    private StateValues valuesOf(FlatRow key, List<KeyedValues> all) {
        StateValues values = StateValues.NONE.withDerived(StateValues.RESULTS, () -> List.of(latestResult(key)));
        for (int i = 0; i < histories.length; i++) {
            values = values.with(histories[i].name(), all.get(i).find(key));
        }
        return values;
    }

    private FlatRow latestResult(FlatRow key) {
        FlatRow latest = context.newRow(spec.output());
        if (arguments == null) {
            latest.loadFirstFields(key);
        }
        for (KeyHistories history : histories) {
            history.writeLatest(key, latest);
        }
        return latest;
    }

    @PerStep
    void answer(FlatRow values, long timeNs) {
        int asked = 1;
        try {
            first.answer(values, timeNs, closedNs, result);
            if (second != null) {
                asked++;
                second.answer(values, timeNs, closedNs, result);
            }
        } catch (StateLimitException full) {
            throw full;
        } catch (RuntimeException refused) {
            for (int i = 0; i < asked; i++) {
                histories[i].retract();
            }
            throw refused instanceof BadRowException bad ? withKey(bad, values) : refused;
        }
    }

    @PerStep
    void keep(long timeNs) {
        first.keep(timeNs, closedNs);
        if (second != null) {
            second.keep(timeNs, closedNs);
        }
    }

    private BadRowException withKey(BadRowException problem, FlatRow values) {
        List<Column> keys = spec.grouping().keyColumns();
        if (keys.isEmpty()) {
            return problem;
        }
        BadRowException placed = new BadRowException(
                "for key " + RowText.shorten(RowText.of(values, keys), MAX_SHOWN_CHARS) + ", " + problem.getMessage());
        placed.initCause(problem.getCause());
        return placed;
    }
}
