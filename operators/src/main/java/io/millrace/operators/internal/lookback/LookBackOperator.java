package io.millrace.operators.internal.lookback;

import io.millrace.operators.internal.Inspectable;
import io.millrace.operators.internal.KeyCopy;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.Projection;
import io.millrace.operators.internal.Stateful;
import io.millrace.operators.internal.key.KeyShare;
import io.millrace.operators.internal.spec.LookBackSpec;
import io.millrace.row.BadRowException;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.RowText;
import io.millrace.state.internal.Fields;
import io.millrace.state.internal.OffHeapMap;
import io.millrace.state.internal.StateLimitException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives each row, at once, with aggregates over its key's recent rows. */
public final class LookBackOperator implements Operator, Inspectable, Stateful {
    private static final int MAX_SHOWN_CHARS = 200;

    private final OperatorContext context;
    private final LookBackSpec spec;
    private final Operator next;
    private final @Nullable Projection arguments;
    private final History[] histories;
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
                .map(byTime -> new History(context, spec, byTime, spec.byLength(byTime)))
                .toArray(History[]::new);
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
        for (History history : histories) {
            history.expire(reachedNs, closedNs);
        }
        next.onWatermark(watermarkNs, silenceNs);
    }

    @Override
    public void inspect(FlatRow keyRow, KeyCopy copy) {
        result.reset();
        if (arguments == null) {
            result.loadFirstFields(keyRow);
        }
        boolean known = false;
        for (History history : histories) {
            known |= history.inspect(keyRow, result);
        }
        if (known) {
            copy.rows().add(result.copy());
        }
    }

    @Override
    public void persist(Fields fields) {
        for (History history : histories) {
            history.persist(fields);
        }
        reachedNs = fields.keep(reachedNs);
        closedNs = fields.keep(closedNs);
    }

    @Override
    public void takeOver(List<Stateful> olds, KeyShare share) {
        for (Stateful each : olds) {
            LookBackOperator old = (LookBackOperator) each;
            reachedNs = old.reachedNs;
            closedNs = old.closedNs;
            for (int i = 0; i < histories.length; i++) {
                histories[i].takeOver(old.histories[i], share);
            }
        }
    }

    @Override
    public List<OffHeapMap> keyMaps() {
        return Arrays.stream(histories).map(History::keyMap).toList();
    }

    private void answer(FlatRow values, long timeNs) {
        try {
            for (History history : histories) {
                history.answer(values, timeNs, result);
            }
        } catch (StateLimitException full) {
            throw full;
        } catch (RuntimeException refused) {
            for (History history : histories) {
                history.retract();
            }
            throw refused instanceof BadRowException bad ? withKey(bad, values) : refused;
        }
        for (History history : histories) {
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
