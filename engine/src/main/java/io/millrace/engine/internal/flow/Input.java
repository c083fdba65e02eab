package io.millrace.engine.internal.flow;

import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.time.InputWatermark;
import io.millrace.engine.internal.time.TimeReader;
import io.millrace.engine.internal.time.TimeSpec;
import io.millrace.operators.internal.Operator;
import io.millrace.row.internal.FlatRow;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One input of a running job, as the sequencer sees it. */
public final class Input {
    final Operator head;
    final FlatRow view;
    final @Nullable TimeReader time;
    final InputWatermark watermark;

    private final int index;
    private final InputNode node;
    private final InputCounters counters;
    private volatile @Nullable Throwable sourceFailure;

    Input(int index, InputNode node, Operator head) {
        TimeSpec spec = node.time();
        this.index = index;
        this.node = node;
        this.head = head;
        this.view = FlatRow.view(node.schema());
        this.time = spec == null ? null : new TimeReader(node.schema(), spec);
        this.watermark =
                spec == null ? new InputWatermark(0, 0) : new InputWatermark(spec.disorderNs(), spec.maxSkewNs());
        this.counters = new InputCounters(node.name());
    }

    public int index() {
        return index;
    }

    public InputNode node() {
        return node;
    }

    public String name() {
        return counters.name();
    }

    public InputCounters counters() {
        return counters;
    }

    /** Leaves the cause for the {@link EntryKind#SOURCE_FAILED} entry that follows. */
    public void sourceFailed(Throwable cause) {
        sourceFailure = cause;
    }

    Throwable sourceFailure() {
        return Objects.requireNonNull(sourceFailure);
    }
}
