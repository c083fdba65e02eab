package io.millrace.engine.internal.flow;

import io.millrace.engine.internal.metrics.EarlyRows;
import io.millrace.engine.internal.time.Arrival;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.operators.internal.Operator;

/** The {@link Arrival} of an input's rows. A file is read the same at any hour, so it has only a clock that a journal keeps. */
record RowArrival(Trace trace, JobClock clock, boolean isLive, EarlyRows early) implements Arrival {
    @Override
    public long sequence() {
        return trace.sequence();
    }

    @Override
    public long position() {
        return trace.position();
    }

    @Override
    public long clockNs() {
        return isLive || clock.isJournaled() ? clock.arrivalNs() : Operator.NO_TIME;
    }

    @Override
    public void onEarly(int rows, long timeNs, long sequence, long position) {
        early.add(rows, timeNs, sequence, position);
    }
}
