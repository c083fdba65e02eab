package io.millrace.engine.internal.input;

import io.millrace.engine.internal.context.EntryContext;
import io.millrace.engine.internal.metrics.EarlyRows;
import io.millrace.engine.internal.time.Arrival;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.operators.internal.Operator;

/** The {@link Arrival} of an input's rows. A file is read the same at any hour, so it has only a clock that a journal keeps. */
record RowArrival(EntryContext entryContext, JobClock clock, boolean isLive, EarlyRows early) implements Arrival {
    @Override
    public long sequence() {
        return entryContext.sequence();
    }

    @Override
    public long position() {
        return entryContext.position();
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
