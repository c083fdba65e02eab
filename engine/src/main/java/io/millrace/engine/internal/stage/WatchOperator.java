package io.millrace.engine.internal.stage;

import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.NodeWatcher;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.row.Row;
import io.millrace.row.internal.FlatRow;
import java.lang.invoke.MethodHandles;
import java.util.function.Consumer;

/** Shows rows on their way to their readers, while a watcher is on. One that is off costs only the test. */
public abstract class WatchOperator implements Operator {
    private final NodeWatcher watcher;
    private final Consumer<Row> show;
    private final Operator readers;

    WatchOperator(NodeWatcher watcher, Consumer<Row> show, Operator readers) {
        this.watcher = watcher;
        this.show = show;
        this.readers = readers;
    }

    /** {@code show} is the watcher itself or, in a worker, what sends rows to the thread that calls it. */
    public static Operator of(Node node, NodeWatcher watcher, Consumer<Row> show, Operator readers) {
        return node.compiler().newInstance(MethodHandles.lookup(), WatchOperator.class, null, watcher, show, readers);
    }

    @PerStep
    @Override
    public void onRow(FlatRow row, long timeNs) {
        if (watcher.isOn()) {
            show.accept(row);
        }
        readers.onRow(row, timeNs);
    }

    @PerStep
    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        readers.onWatermark(watermarkNs, silenceNs);
    }

    @Override
    public final boolean needsWatermarks() {
        return readers.needsWatermarks();
    }
}
