package io.millrace.engine.internal.flow;

import io.millrace.operators.internal.Operator;
import io.millrace.row.Row;
import io.millrace.row.internal.FlatRow;
import java.util.function.Consumer;

/** Shows rows to a watcher on their way to their readers. */
public record Watched(Consumer<Row> watcher, Operator readers) implements Operator {
    @Override
    public void onRow(FlatRow row, long timeNs) {
        watcher.accept(row);
        readers.onRow(row, timeNs);
    }

    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        readers.onWatermark(watermarkNs, silenceNs);
    }
}
