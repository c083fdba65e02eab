package io.millrace.operators.internal.join;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.TwoInputOperator;
import io.millrace.operators.internal.logical.SingleKeyMap;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.transform.UnionOperator;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.SavedFields;
import java.util.List;
import java.util.function.Predicate;

/**
 * The base of the joins by time. Its two streams' watermarks are combined as in a {@link UnionOperator}, and a row more
 * than the lateness behind the result is late.
 */
abstract class TimedJoinOperator implements TwoInputOperator, SingleKeyMap {
    final OperatorContext context;
    final long latenessNs;

    /** Rows before this time are late. */
    long closedNs = NO_TIME;

    private final Operator next;
    private final long holdBackNs;
    private final UnionOperator union = new UnionOperator(2, new Both());
    private final List<Operator> watermarks = union.sides();

    /** {@code holdBackNs} is how far before {@link #closedNs} a result's time can lie. */
    TimedJoinOperator(OperatorContext context, long latenessNs, long holdBackNs, Operator next) {
        this.context = context;
        this.latenessNs = latenessNs;
        this.holdBackNs = holdBackNs;
        this.next = next;
    }

    abstract void onLeft(FlatRow row, long timeNs);

    abstract void onRight(FlatRow row, long timeNs);

    /** Emits the results that {@link #closedNs} has made final, and frees the rows that can no longer match. */
    abstract void onClosed();

    /** Whether a row that it keeps may still give a result. */
    @Override
    public abstract boolean holdsResults();

    /** Receives the right stream's own watermark, minus the lateness. */
    void onRightClosed(long rightClosedNs) {}

    @Override
    public final void onRow(FlatRow row, long timeNs) {
        if (timeNs < closedNs) {
            context.late(row, timeNs);
        } else {
            onLeft(row, timeNs);
        }
    }

    @Override
    public final void onWatermark(long watermarkNs, long silenceNs) {
        watermarks.get(0).onWatermark(watermarkNs, silenceNs);
    }

    /** A timer fires once time is past it. */
    @Override
    public final long timerLagNs() {
        return Durations.plus(latenessNs, 1);
    }

    @Override
    public final long watermarkLagNs() {
        return latenessNs + holdBackNs;
    }

    @Override
    public final long endedAtNs() {
        return union.endedAtNs();
    }

    @Override
    public final Operator right() {
        return new Right();
    }

    @Override
    public void persist(SavedFields fields) {
        union.persist(fields);
        closedNs = fields.keep(closedNs);
    }

    @Override
    public StateValues stepValues() {
        return StateValues.NONE.with("watermarks", union.values()).with("closed", closedNs);
    }

    @Override
    public void loadStep(StateValues step, Predicate<FlatRow> share) {
        union.load(step.values("watermarks"));
        closedNs = step.number("closed");
    }

    private final class Right implements Operator {
        @Override
        public void onRow(FlatRow row, long timeNs) {
            if (timeNs < closedNs) {
                context.lateOnRight(row, timeNs);
            } else {
                onRight(row, timeNs);
            }
        }

        @Override
        public void onWatermark(long watermarkNs, long silenceNs) {
            onRightClosed(Operator.heldBackNs(watermarkNs, latenessNs));
            watermarks.get(1).onWatermark(watermarkNs, silenceNs);
        }
    }

    private final class Both implements Operator {
        @Override
        public void onRow(FlatRow row, long timeNs) {
            throw new IllegalStateException("only watermarks come this way");
        }

        @Override
        public void onWatermark(long watermarkNs, long silenceNs) {
            closedNs = Operator.reachedNs(closedNs, Operator.heldBackNs(watermarkNs, latenessNs), silenceNs);
            onClosed();
            Operator.passOn(next, Operator.heldBackNs(watermarkNs, latenessNs + holdBackNs), silenceNs, holdsResults());
        }
    }
}
