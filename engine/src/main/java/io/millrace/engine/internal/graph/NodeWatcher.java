package io.millrace.engine.internal.graph;

import io.millrace.engine.tooling.PipelineStep;
import io.millrace.row.Row;
import java.util.function.ObjLongConsumer;

/** All that watch one node, behind one switch, which is on at first. Any thread may set it while the job runs. */
public final class NodeWatcher implements ObjLongConsumer<Row>, PipelineStep.Switch {
    private final ObjLongConsumer<Row> target;
    private volatile boolean isOn = true;

    NodeWatcher(ObjLongConsumer<Row> target) {
        this.target = target;
    }

    /** A job asks before it copies or shows a row. */
    public boolean isOn() {
        return isOn;
    }

    @Override
    public void setOn(boolean on) {
        isOn = on;
    }

    @Override
    public void accept(Row row, long sequence) {
        target.accept(row, sequence);
    }
}
