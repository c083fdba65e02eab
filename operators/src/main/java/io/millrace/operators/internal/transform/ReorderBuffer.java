package io.millrace.operators.internal.transform;

import io.millrace.operators.internal.CompiledStep;
import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.operators.internal.keyedstate.StateTtl;
import io.millrace.operators.internal.logical.StateSource;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.logical.Stateful;
import io.millrace.operators.internal.spec.ReorderSpec;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateLimitException;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Holds each row until the watermark reaches its time, and so emits them in order of time, ties by arrival. A row that
 * can't wait, or has no need to, is emitted at once. But a row from a file is a bad row if a later row of its key was
 * already emitted.
 *
 * <p>Where a later step needs all the rows of one time together, a row that waits does so until the watermark has passed
 * its time. A file's rows then wait even with a bound of 0, since nobody waits for their results.
 */
public abstract class ReorderBuffer extends CompiledStep implements Stateful {
    private final WaitingRows waiting;
    private final LastTimes lastTimes;
    private final boolean followsDelay;
    private final boolean awaitsTies;
    private final boolean expires;
    private boolean holdsRows;
    private long reachedNs = NO_TIME;

    /** The latest time of a row that has waited for its ties. */
    private long tiesUntilNs = NO_TIME;

    private RebuildHold rebuildHold = RebuildHold.NONE;

    ReorderBuffer(OperatorContext context, ReorderSpec spec, Edge next) {
        super(context, next);
        this.waiting = new WaitingRows(context.store(), context.stored(spec.schema()));
        this.lastTimes = new LastTimes(context, spec.orderedKeys(), spec.keyTtlNs());
        this.followsDelay = spec.followsDelay();
        this.awaitsTies = spec.awaitsTies();
        this.expires = spec.keyTtlNs() != StateTtl.FOREVER_NS;
    }

    public static Operator of(OperatorContext context, ReorderSpec spec, Edge next) {
        return context.compiler().newInstance(MethodHandles.lookup(), ReorderBuffer.class, null, context, spec, next);
    }

    @PerStep
    @Override
    public void onRow(FlatRow row, long timeNs) {
        if (awaitsTies && (!context.isPrompt() || context.isOfFile()) && !context.isAwaited() && !context.isEarly()) {
            awaitTies(row, timeNs);
        } else if ((timeNs <= tiesUntilNs || timeNs >= rebuildHold.fromNs()) && joinsOthers(timeNs)) {
            hold(row, timeNs, othersAwaitTies(timeNs));
        } else if ((!holdsRows && !followsDelay && context.isPrompt())
                || context.isAwaited()
                || timeNs <= reachedNs
                || context.isEarly()) {
            if (!context.isOfFile() || admits(row, timeNs)) {
                passed.increment();
                next.onRow(row, timeNs);
            }
        } else {
            hold(row, timeNs, false);
        }
    }

    @PerStep
    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        reachedNs = silenceNs == 0
                ? Math.max(reachedNs, watermarkNs)
                : Operator.reachedNs(reachedNs, watermarkNs, silenceNs);
        if (holdsRows) {
            release(watermarkNs, silenceNs);
        } else {
            next.onWatermark(watermarkNs, silenceNs);
        }
        if (expires) {
            lastTimes.onWatermark(watermarkNs, silenceNs);
        }
    }

    /** The time of a row that {@link #stepValues} lists as waiting. */
    public static long timeOf(StateValues waitingRow) {
        return WaitingRows.timeOf(waitingRow);
    }

    @PerStep(inlined = false)
    void awaitTies(FlatRow row, long timeNs) {
        if (timeNs >= reachedNs) {
            hold(row, timeNs, true);
        } else if (!context.isOfFile() || admits(row, timeNs)) {
            // No watermark of this buffer's follows the row, so it must not look tied by an earlier one.
            boolean wasTied = context.isTied();
            if (wasTied) {
                context.tied(false);
            }
            passed.increment();
            next.onRow(row, timeNs);
            if (wasTied) {
                context.tied(true);
            }
        }
    }

    /** A row must not overtake those that wait under other rules, as after the bound has fallen to 0, or a frame was edited. */
    @PerStep(inlined = false)
    boolean joinsOthers(long timeNs) {
        return !context.isAwaited()
                && !context.isEarly()
                && WaitingRows.dueNs(timeNs, othersAwaitTies(timeNs)) > reachedNs;
    }

    private boolean othersAwaitTies(long timeNs) {
        return timeNs <= tiesUntilNs || rebuildHold.forTies();
    }

    /** Whether a row from a file may be emitted. If not, it has been reported. */
    @PerStep(inlined = false)
    boolean admits(FlatRow row, long timeNs) {
        if (context.isAwaited() || context.isEarly()) {
            return true;
        }
        if (context.mustNotBeLate()
                && timeNs < reachedNs
                && lastTimes.hasLater(row, awaitsTies ? timeNs - 1 : timeNs)) {
            context.late(row, timeNs);
            return false;
        }
        try {
            lastTimes.note(row, timeNs);
            return true;
        } catch (StateLimitException full) {
            context.reject(row, full);
            return false;
        }
    }

    @PerStep(inlined = false)
    void hold(FlatRow row, long timeNs, boolean forTies) {
        try {
            waiting.add(row, timeNs, forTies);
            holdsRows = true;
            if (forTies) {
                tiesUntilNs = Math.max(tiesUntilNs, timeNs);
            }
        } catch (StateLimitException full) {
            context.reject(row, full);
        }
    }

    @PerStep(inlined = false)
    void release(long watermarkNs, long silenceNs) {
        boolean tiesWithNext = false;
        while (waiting.isDue(reachedNs)) {
            long timeNs = waiting.nextTimeNs();
            FlatRow row = waiting.takeNext();
            if (awaitsTies) {
                boolean tiesWithLast = tiesWithNext;
                tiesWithNext = waiting.isDue(reachedNs) && waiting.nextTimeNs() == timeNs;
                context.tied(tiesWithLast || tiesWithNext);
            }
            if (!context.isOfFile() || admits(row, timeNs)) {
                passed.increment();
                next.onRow(row, timeNs);
            }
            waiting.freeTaken();
        }
        if (awaitsTies) {
            context.tied(false);
        }
        holdsRows = !waiting.isEmpty();
        Operator.passOn(next, watermarkNs, silenceNs, holdsRows);
    }

    @Override
    public final long nextResultNs() {
        return waiting.nextDueNs();
    }

    @Override
    public final void persist(SavedFields fields) {
        waiting.persist(fields);
        lastTimes.persist(fields);
        reachedNs = fields.keep(reachedNs);
        tiesUntilNs = fields.keep(tiesUntilNs);
        holdsRows = !waiting.isEmpty();
    }

    @Override
    public final StateValues stepValues() {
        return StateValues.NONE
                .with("reached", reachedNs)
                .with("lastTimes", lastTimes.values())
                .withLazy("waiting", waiting::values);
    }

    @Override
    public final void load(List<? extends StateSource> sources, Predicate<FlatRow> share) {
        for (StateSource source : sources) {
            StateValues step = source.stepValues();
            reachedNs = step.number("reached");
            lastTimes.load(step.values("lastTimes"));
            List<StateValues> rows = step.list("waiting");
            waiting.load(rows);
            for (StateValues row : rows) {
                if (WaitingRows.awaitsTies(row)) {
                    tiesUntilNs = Math.max(tiesUntilNs, timeOf(row));
                }
            }
        }
        holdsRows = !waiting.isEmpty();
    }

    /** For a rebuild: makes rows wait from the first time of these, as these do in another version's buffer. */
    public final void holdLike(List<StateValues> waitingRows) {
        rebuildHold = RebuildHold.like(waitingRows);
    }

    /** For a rebuild: emits the rows of the timers that have these sequences, without waiting for the watermark. */
    public final void releaseNow(Set<Long> sequences) {
        waiting.takeEach(sequences, (row, timeNs) -> {
            passed.increment();
            next.onRow(row, timeNs);
        });
        holdsRows = !waiting.isEmpty();
    }
}
