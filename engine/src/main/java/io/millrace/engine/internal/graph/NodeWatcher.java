package io.millrace.engine.internal.graph;

import io.millrace.row.Row;
import java.util.function.Consumer;

/** All that watch one node, behind one switch, which is on at first. Any thread may set it while the job runs. */
public final class NodeWatcher implements Consumer<Row> {
    private final Consumer<Row> target;
    private volatile boolean isOn = true;

    NodeWatcher(Consumer<Row> target) {
        this.target = target;
    }

    /** A job asks before it copies or shows a row. */
    public boolean isOn() {
        return isOn;
    }

    /** Rows that workers have sent to be merged still come after it is turned off. */
    public void setOn(boolean on) {
        isOn = on;
    }

    @Override
    public void accept(Row row) {
        target.accept(row);
    }
}
