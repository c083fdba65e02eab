package io.millrace.engine.internal.job;

import io.millrace.engine.Sink;
import io.millrace.operators.internal.Specializer;
import io.millrace.row.Row;

/** A sink that does nothing, as a {@link Specializer} template. */
final class IdleSinkTemplate implements Sink {
    @Override
    public void accept(Row row) {}
}
