package io.millrace.engine.internal.durable.match;

import io.millrace.engine.internal.durable.format.StepIdentity;
import io.millrace.engine.internal.durable.format.StepIdentity.Wait;
import io.millrace.engine.tooling.PipelineDescription.Step;
import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.descriptor.GridWindow;
import io.millrace.operators.internal.descriptor.WindowGrid;
import java.util.Objects;
import java.util.function.LongUnaryOperator;

/** A window or a join that takes over, in a rebuild, from one that gave its results at other times. It writes all that the old one had yet to. */
record WindowHandover(Step lost, StepIdentity from, Step step, StepIdentity to) {
    /** Whether the watermark closes both, so that holding it back keeps the new one's results. */
    boolean canHold() {
        return from.waits() == Wait.PARTNER ? to.waits() == Wait.PARTNER : isByTime(from) && isByTime(to);
    }

    /** Whether the new step gives a result just when the old would, whatever rows they take. */
    boolean isInStep() {
        return from.waits() == Wait.NOTHING
                || (from.waits() == to.waits()
                        && Objects.equals(from.grid(), to.grid())
                        && from.waitNs() == to.waitNs()
                        && (from.waits() == Wait.GRID || from.waits() == Wait.PARTNER));
    }

    private static boolean isByTime(StepIdentity step) {
        return step.waits() == Wait.GRID || step.waits() == Wait.SESSION;
    }

    /** How far the new step's time may go, given the stream's. */
    LongUnaryOperator limit() {
        GridWindow old = from.grid();
        if (old == null) {
            return timeNs -> Durations.plus(timeNs, -Math.max(0, from.waitNs() - to.waitNs()));
        }
        WindowGrid grid = old.grid();
        return timeNs -> Math.min(timeNs, grid.endNs(grid.firstEndingAfter(timeNs) - 1));
    }

    /** How far the limit can lie behind the stream's time. A zone's day can be an hour longer. */
    long mostHeldNs() {
        GridWindow old = from.grid();
        if (old == null) {
            return from.waits() == Wait.SESSION ? HistoryNeeds.ALL_NS : Math.max(0, from.waitNs() - to.waitNs());
        }
        return old.slide()
                .plusHours(old.zone().getRules().isFixedOffset() ? 0 : 1)
                .toNanos();
    }

    /** Whether a new window can hold rows that the old step has reported. None does if each old end is where a new one begins. */
    boolean mayRepeatRows() {
        GridWindow old = from.grid();
        GridWindow own = to.grid();
        if (old == null || own == null || own.merges() || !old.zone().equals(own.zone())) {
            return true;
        }
        long sizeNs = own.size().toNanos();
        return old.slide().toNanos() % sizeNs != 0
                || old.offset().plus(old.size()).minus(own.offset()).toNanos() % sizeNs != 0;
    }
}
