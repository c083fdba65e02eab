package io.millrace.operators.internal.lookback;

import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.Projection;
import io.millrace.operators.internal.logical.KeyedValues;
import io.millrace.operators.internal.logical.StateSource;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.logical.Stateful;
import io.millrace.operators.internal.spec.LookBackSpec;
import io.millrace.row.BadRowException;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.RowText;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateLimitException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Emits each row at once, with aggregates over its key's recent rows. */
public final class LookBackOperator implements Operator, Stateful {
    private static final int MAX_SHOWN_CHARS = 200;

    private final OperatorContext context;
    private final LookBackSpec spec;
    private final Operator next;
    private final @Nullable Projection arguments;
    private final KeyHistories[] histories;
    private final FlatRow result;

    private long reachedNs = NO_TIME;

    /** Rows before this time are late. */
    private long closedNs = NO_TIME;

    public LookBackOperator(OperatorContext context, LookBackSpec spec, Operator next) {
        this.context = context;
        this.spec = spec;
        this.next = next;
        this.arguments = spec.grouping().projection(context);
        this.histories = Stream.of(true, false)
                .filter(byTime -> !spec.byLength(byTime).isEmpty())
                .map(byTime -> new KeyHistories(context, spec, byTime, spec.byLength(byTime)))
                .toArray(KeyHistories[]::new);
        this.result = context.newRow(spec.output());
    }

    @Override
    public void onRow(FlatRow row, long timeNs) {
        if (timeNs < closedNs) {
            context.late(row, timeNs);
            return;
        }
        try {
            FlatRow values = arguments == null ? row : arguments.apply(row);
            if (values == null) {
                return;
            }
            result.loadFirstFields(row);
            answer(values, timeNs);
        } catch (Throwable cause) {
            context.reject(row, cause);
            return;
        }
        next.onRow(result, timeNs);
    }

    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        reachedNs = Operator.reachedNs(reachedNs, watermarkNs, silenceNs);
        closedNs = Operator.heldBackNs(reachedNs, spec.latenessNs());
        for (KeyHistories history : histories) {
            history.expire(reachedNs, closedNs);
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
        return Arrays.stream(histories)
                .map(history -> history.keyedValues(spec.grouping().keying()))
                .toList();
    }

    private StateValues valuesOf(FlatRow key, List<KeyedValues> all) {
        StateValues values = StateValues.NONE.withDerived(StateValues.RESULTS, () -> List.of(latestResult(key)));
        for (int i = 0; i < histories.length; i++) {
            values = values.with(histories[i].name(), all.get(i).find(key));
        }
        return values;
    }

    private FlatRow latestResult(FlatRow key) {
        result.reset();
        if (arguments == null) {
            result.loadFirstFields(key);
        }
        for (KeyHistories history : histories) {
            history.writeLatest(key, result);
        }
        return result.copy();
    }

    private void answer(FlatRow values, long timeNs) {
        try {
            for (KeyHistories history : histories) {
                history.answer(values, timeNs, result);
            }
        } catch (StateLimitException full) {
            throw full;
        } catch (RuntimeException refused) {
            for (KeyHistories history : histories) {
                history.retract();
            }
            throw refused instanceof BadRowException bad ? withKey(bad, values) : refused;
        }
        for (KeyHistories history : histories) {
            history.keep(timeNs, closedNs);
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
