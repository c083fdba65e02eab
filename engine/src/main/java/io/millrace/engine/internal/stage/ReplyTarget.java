package io.millrace.engine.internal.stage;

import io.millrace.engine.internal.context.EntryContext;
import io.millrace.engine.internal.context.RowTarget;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.metrics.JobCounters;
import io.millrace.engine.internal.metrics.LatencyRecorder;
import io.millrace.operators.internal.Counter;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import org.jspecify.annotations.Nullable;

/** Holds the answer to the check at hand. The thread that holds the caller lock owns it. */
public final class ReplyTarget implements RowTarget {
    private final Schema schema;
    private final Counter taken;
    private final LatencyRecorder latency;
    private @Nullable FlatRow answer;
    private @Nullable EntryContext entryContext;
    private boolean answered;

    public ReplyTarget(SinkNode node, JobCounters counters) {
        this.schema = node.schema();
        this.taken = counters.step(node).newOut();
        this.latency = counters.latency();
    }

    public Schema schema() {
        return schema;
    }

    /** The last row that the next entry's own row gives goes into this one. Several come where it moves a running result to another group. */
    public void expect(FlatRow callersRow, EntryContext ofJob) {
        answer = callersRow;
        entryContext = ofJob;
        answered = false;
    }

    /** Ends the check, and says whether a row arrived. */
    public boolean finish() {
        answer = null;
        return answered;
    }

    @Override
    public void accept(FlatRow row, long timeNs, long sequence, int revision, long stampNs) {
        if (answer != null && entryContext != null && !entryContext.isFiring()) {
            answer.load(row);
            if (!answered) {
                answered = true;
                taken.increment();
                latency.record(stampNs);
            }
        }
    }
}
