package io.millrace.engine.internal.durable.match;

import io.millrace.engine.internal.durable.format.StepIdentity;
import io.millrace.engine.tooling.PipelineDescription.Step;
import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.descriptor.GridWindow;
import io.millrace.operators.internal.descriptor.WindowGrid;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongUnaryOperator;

/** A window that takes over, in a rebuild, from one that closed at other times. It writes all that ends after what that had closed. */
record WindowHandover(StepIdentity from, Step step, StepIdentity to) {
    /** Empty unless both are windows of time, and differ in those. */
    static Optional<WindowHandover> of(StepIdentity from, Step step, StepIdentity to) {
        boolean isSame = Objects.equals(from.grid(), to.grid()) && from.sessionNs() == to.sessionNs();
        return from.isTimeWindow() && to.isTimeWindow() && !isSame
                ? Optional.of(new WindowHandover(from, step, to))
                : Optional.empty();
    }

    /** How far the new step's time may go, given the stream's. */
    LongUnaryOperator limit() {
        GridWindow old = from.grid();
        if (old == null) {
            return timeNs -> Durations.plus(timeNs, -mostHeldNs());
        }
        WindowGrid grid = old.grid();
        return timeNs -> Math.min(timeNs, grid.endNs(grid.firstEndingAfter(timeNs) - 1));
    }

    /** How far the limit can lie behind the stream's time. A zone's day can be an hour longer. */
    long mostHeldNs() {
        GridWindow old = from.grid();
        if (old == null) {
            return Math.max(0, from.sessionNs() - to.sessionNs());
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
