package io.millrace.operators.internal;

import io.millrace.row.internal.FlatRow;

/** An {@link Edge}, as a {@link Specializer} template. */
final class EdgeTemplate implements Edge {
    private final Counter rows;
    private final Operator readers;

    EdgeTemplate(Counter rows, Operator readers) {
        this.rows = rows;
        this.readers = readers;
    }

    @Override
    public Counter rows() {
        return rows;
    }

    @Override
    public Operator readers() {
        return readers;
    }

    @Override
    public void onRow(FlatRow row, long timeNs) {
        rows.increment();
        readers.onRow(row, timeNs);
    }

    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        readers.onWatermark(watermarkNs, silenceNs);
    }
}
