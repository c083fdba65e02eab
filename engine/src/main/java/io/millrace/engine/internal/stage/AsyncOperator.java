package io.millrace.engine.internal.stage;

import io.millrace.engine.JournalException;
import io.millrace.engine.internal.context.EntryContext;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.context.StageState;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.internal.entry.RowDigest;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.lifecycle.JobFailures;
import io.millrace.engine.internal.metrics.JobCounters;
import io.millrace.engine.internal.metrics.LatencyRecorder;
import io.millrace.engine.internal.metrics.StepCounters;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.row.BadRowException;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateLimitException;
import java.util.ArrayDeque;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Runs {@code mapAsync}. Rows and watermarks wait in one queue, the first rows have calls, and the reply to the very first is an
 * entry of the sequence. It belongs to the sequencer's thread.
 */
public final class AsyncOperator implements Operator, AutoCloseable {
    private final StepWork.Async work;
    private final Schema output;
    private final JobCounters counters;
    private final StepCounters step;
    private final Column[] columns;
    private final OperatorContext context;
    private final EntryContext entryContext;
    private final Operator next;
    private final AsyncQueue waiting;
    private final AsyncExecutor executor;
    private final ArrayDeque<AsyncExecutor.Call> calls = new ArrayDeque<>();

    /** Whether an input's row can come to nothing but one call, so that what becomes of its reply is what became of the row. */
    private final boolean soleHeir;

    /** The place in the queue of the first element that has not been looked at for a call. */
    private int uncalled;

    /** Whether it starts calls, which it doesn't while replies come from a journal. */
    private boolean calling;

    AsyncOperator(OperatorNode node, JobContext jobContext, NodeContext context, StageState stageState, Operator next) {
        Schema input = node.upstream().get(0).schema();
        this.work = (StepWork.Async) node.work();
        this.output = node.schema();
        this.counters = jobContext.counters();
        this.context = context;
        this.entryContext = context.entryContext();
        this.step = counters.step(node);
        this.columns = Column.allOf(input);
        this.next = next;
        this.waiting = new AsyncQueue(context, input, jobContext.plan().inputs().size());
        stageState.steps.add(new StageState.StepState(
                node,
                0,
                context.store(),
                AsyncQueue.LAYOUT,
                context.storedSchemas(),
                waiting,
                other -> new AsyncQueue(other, input, 1)));
        this.executor = new AsyncExecutor(
                "millrace-" + jobContext.plan().name() + "-" + node.name(), work, node.schema(), jobContext);
        this.soleHeir = !node.has(Node.Trait.DELAYED)
                && !node.has(Node.Trait.MULTIPLIED)
                && isUnforked(jobContext.plan(), node);
    }

    @Override
    public void onRow(FlatRow row, long timeNs) {
        try {
            waiting.addRow(row, timeNs, entryContext);
        } catch (StateLimitException full) {
            context.reject(row, full);
        }
        startCalls();
    }

    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        if (isEmpty()) {
            next.onWatermark(watermarkNs, silenceNs);
        } else {
            waiting.addWatermark(watermarkNs, silenceNs);
        }
    }

    public boolean isEmpty() {
        return waiting.rows() == 0;
    }

    /** The rows that have had no reply. */
    public int waitingRows() {
        return waiting.rows();
    }

    /** Whether a row waits for its call to start. */
    public boolean isSaturated() {
        return waiting.rows() > work.maxInFlight();
    }

    /** Names the thread to wake when a call ends. */
    public void wakes(@Nullable Thread thread) {
        executor.wakes(thread);
    }

    /** Starts the calls that wait, and each later one as its row comes. Until then the replies come from a journal. */
    public void beginCalling() {
        calling = true;
        startCalls();
    }

    /** The first row's call, if it has ended. {@code impatient} takes an open one for timed out. */
    public AsyncExecutor.@Nullable Call endedCall(boolean impatient) {
        AsyncExecutor.Call call = calls.peekFirst();
        return call != null && call.settle(impatient) ? call : null;
    }

    public void onReply(int kind, long requestDigest, @Nullable FlatRow reply) {
        AsyncExecutor.Call call = beginReply(requestDigest);
        long timeNs = waiting.firstTimeNs();
        FlatRow request = kind == EntryKind.FAILED_REPLY ? waiting.row(0).copy() : null;
        removeFirst();
        if (request != null) {
            context.reject(
                    request,
                    call != null
                            ? Objects.requireNonNull(call.failure())
                            : new BadRowException(Objects.requireNonNull(reply).get(EntryKind.REASON)));
        } else if (reply != null) {
            next.onRow(reply, timeNs);
        }
        endReply();
    }

    public boolean awaits(long requestDigest) {
        return !isEmpty() && requestDigest == requestDigest();
    }

    public void skipReply(long requestDigest, BadRowHandler badRows) {
        beginReply(requestDigest);
        String text = waiting.row(0).toString();
        removeFirst();
        badRows.skipped(step, text);
        endReply();
    }

    /** Cancels the calls that a failure has left open. */
    @Override
    public void close() {
        calls.forEach(call -> call.settle(true));
        executor.close();
        if (soleHeir) {
            waiting.forEachInput(
                    (index, rows) -> counters.input(index).unfinished().add(rows));
        }
    }

    /** The digest of the first row in the queue, which the next reply is for. */
    public long requestDigest() {
        return RowDigest.of(0, waiting.row(0), columns);
    }

    /** Returns the call, unless the reply comes from a journal. */
    private AsyncExecutor.@Nullable Call beginReply(long requestDigest) {
        if (!awaits(requestDigest)) {
            throw JobFailures.of(
                    step.name(),
                    entryContext.sequence() + 1,
                    null,
                    new JournalException(
                            "the journal's reply is for another row than the one that waits: the steps before this one must give the rows that they gave then",
                            null));
        }
        waiting.resumeFirst(entryContext, !soleHeir);
        return calls.pollFirst();
    }

    private void endReply() {
        entryContext.revision(0);
        while (waiting.size() > 0 && !waiting.isRow(0)) {
            entryContext.beginFiring();
            next.onWatermark(waiting.firstTimeNs(), waiting.firstSilenceNs());
            removeFirst();
        }
        entryContext.stamp(LatencyRecorder.NO_STAMP);
        startCalls();
    }

    private void removeFirst() {
        waiting.removeFirst();
        uncalled = Math.max(0, uncalled - 1);
    }

    private void startCalls() {
        for (; calling && calls.size() < work.maxInFlight() && uncalled < waiting.size(); uncalled++) {
            if (waiting.isRow(uncalled)) {
                calls.addLast(executor.start(waiting.row(uncalled).copy(), context.newRow(output)));
            }
        }
    }

    private static boolean isUnforked(Plan plan, Node node) {
        return node.upstream().stream().allMatch(from -> plan.readersOf(from).size() == 1 && isUnforked(plan, from));
    }
}
