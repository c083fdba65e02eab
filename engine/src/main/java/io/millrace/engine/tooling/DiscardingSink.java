package io.millrace.engine.tooling;

import io.millrace.engine.Sink;
import io.millrace.row.Row;

/** Ends a stream that is only watched. It keeps no row, so no change of the pipeline can leave it out of date. */
public final class DiscardingSink implements Sink {
    @Override
    public void accept(Row row) {}
}
