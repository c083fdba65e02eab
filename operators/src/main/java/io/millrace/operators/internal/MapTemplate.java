package io.millrace.operators.internal;

import io.millrace.operators.RowMapper;
import io.millrace.row.internal.FlatRow;

/** {@link Transforms#map}, as a {@link Specializer} template. */
final class MapTemplate implements Operator {
    private final OperatorContext context;
    private final FlatRow out;
    private final RowMapper mapper;
    private final Counter passed;
    private final Operator next;

    MapTemplate(OperatorContext context, FlatRow out, RowMapper mapper, Edge next) {
        this.context = context;
        this.out = out;
        this.mapper = mapper;
        this.passed = next.rows();
        this.next = next.readers();
    }

    @Override
    public void onRow(FlatRow row, long timeNs) {
        FlatRow mapped;
        try {
            mapped = Projection.checked(mapper.map(row, out.clear()), out);
        } catch (Throwable cause) {
            context.reject(row, cause);
            return;
        }
        if (mapped != null) {
            passed.increment();
            next.onRow(mapped, timeNs);
        }
    }

    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        next.onWatermark(watermarkNs, silenceNs);
    }
}
