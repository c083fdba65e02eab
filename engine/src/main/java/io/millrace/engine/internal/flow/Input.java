package io.millrace.engine.internal.flow;

import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.time.InputWatermark;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.engine.internal.time.TimeReader;
import io.millrace.engine.internal.time.TimeSpec;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.Specializer;
import io.millrace.row.internal.FlatRow;
import java.lang.invoke.MethodHandles;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One input of a running job, as the sequencer sees it. */
public final class Input {
    final Operator head;
    final FlatRow view;

    final InputWatermark watermark;
    final @Nullable InputClock clock;

    private final int index;
    private final InputNode node;
    private final RowPath path;
    private final InputCounters counters;
    private final AtomicInteger waitingRows = new AtomicInteger();
    private volatile @Nullable Throwable sourceFailure;

    Input(int index, InputNode node, Operator head, Trace trace, BadRows badRows, @Nullable JobClock jobClock) {
        TimeSpec spec = node.time();
        this.index = index;
        this.node = node;
        this.head = head;
        this.view = FlatRow.view(node.schema());

        this.watermark =
                spec == null ? new InputWatermark(0, 0) : new InputWatermark(spec.disorderNs(), spec.maxSkewNs());
        this.counters = new InputCounters(node.name());
        this.clock = jobClock == null ? null : new InputClock(jobClock, node.idleTimeoutNs(), watermark, head);
        TimeReader time = spec == null ? null : TimeReader.of(node.schema(), spec);
        this.path = Specializer.copyOf(
                MethodHandles.lookup(),
                RowPathTemplate.class,
                RowPath.class,
                new RowPathTemplate.Constants(index, counters, trace, badRows, time, clock, watermark, head));
    }

    public RowPath path() {
        return path;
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

    /** The rows that producers hold and can't get in yet. They keep count only for an input that can go idle. */
    public AtomicInteger waitingRows() {
        return waitingRows;
    }

    /** Leaves the cause for the {@link EntryKind#SOURCE_FAILED} entry that follows. */
    public void sourceFailed(Throwable cause) {
        sourceFailure = cause;
    }

    Throwable sourceFailure() {
        return Objects.requireNonNull(sourceFailure);
    }
}
