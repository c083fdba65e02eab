package io.millrace.engine.internal.flow;

import io.millrace.engine.JournalException;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.Work;
import io.millrace.engine.internal.metrics.JobCounters;
import io.millrace.engine.internal.metrics.Latency;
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
final class AsyncStep implements Operator, AutoCloseable {
    private final Work.Async work;
    private final Schema output;
    private final JobCounters counters;
    private final StepCounters step;
    private final Column[] columns;
    private final OperatorContext context;
    private final Trace trace;
    private final Operator next;
    private final WaitingRows waiting;
    private final Caller caller;
    private final ArrayDeque<Caller.Call> calls = new ArrayDeque<>();

    /** Whether an input's row can come to nothing but one call, so that what becomes of its reply is what became of the row. */
    private final boolean soleHeir;

    /** The place in the queue of the first element that has not been looked at for a call. */
    private int uncalled;

    /** Not while replies come from a journal. */
    private boolean calling;

    AsyncStep(OperatorNode node, JobParts parts, NodeContext context, Holding holding, Operator next) {
        Schema input = node.upstream().get(0).schema();
        this.work = (Work.Async) node.work();
        this.output = node.schema();
        this.counters = parts.counters();
        this.context = context;
        this.trace = context.trace();
        this.step = counters.step(node);
        this.columns = Column.allOf(input);
        this.next = next;
        this.waiting = new WaitingRows(context, input, parts.plan().inputs().size());
        holding.steps.add(new Holding.StepState(
                node,
                0,
                context.store(),
                WaitingRows.LAYOUT,
                context.storedSchemas(),
                waiting,
                other -> new WaitingRows(other, input, 1)));
        this.caller = new Caller("millrace-" + parts.plan().name() + "-" + node.name(), work, parts);
        this.soleHeir =
                !node.has(Node.Trait.DELAYED) && !node.has(Node.Trait.MULTIPLIED) && isUnforked(parts.plan(), node);
    }

    @Override
    public void onRow(FlatRow row, long timeNs) {
        try {
            waiting.addRow(row, timeNs, trace);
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

    boolean isEmpty() {
        return waiting.rows() == 0;
    }

    /** Whether a row waits for its call to start. */
    boolean isSaturated() {
        return waiting.rows() > work.maxInFlight();
    }

    /** Names the thread to wake when a call ends. */
    void wakes(@Nullable Thread thread) {
        caller.wakes(thread);
    }

    /** Starts the calls that wait, and each later one as its row comes. Until then the replies come from a journal. */
    void beginCalling() {
        calling = true;
        startCalls();
    }

    /** The first row's call, if it has ended. {@code impatient} takes an open one for timed out. */
    Caller.@Nullable Call endedCall(boolean impatient) {
        Caller.Call call = calls.peekFirst();
        return call != null && call.settle(impatient) ? call : null;
    }

    void onReply(int kind, long requestDigest, @Nullable FlatRow reply) {
        Caller.Call call = beginReply(requestDigest);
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

    boolean awaits(long requestDigest) {
        return !isEmpty() && requestDigest == requestDigest();
    }

    void skipReply(long requestDigest, BadRows badRows) {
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
        caller.close();
        if (soleHeir) {
            waiting.forEachInput(
                    (index, rows) -> counters.input(index).unfinished().add(rows));
        }
    }

    /** Of the first row. */
    long requestDigest() {
        return RowDigest.of(0, waiting.row(0), columns);
    }

    /** Returns the call, unless the reply comes from a journal. */
    private Caller.@Nullable Call beginReply(long requestDigest) {
        if (!awaits(requestDigest)) {
            throw Failures.of(
                    step.name(),
                    trace.sequence() + 1,
                    null,
                    new JournalException(
                            "the journal's reply is for another row than the one that waits: the steps before this one must give the rows that they gave then",
                            null));
        }
        waiting.resumeFirst(trace, !soleHeir);
        return calls.pollFirst();
    }

    private void endReply() {
        trace.revision(0);
        while (waiting.size() > 0 && !waiting.isRow(0)) {
            trace.beginFiring();
            next.onWatermark(waiting.firstTimeNs(), waiting.firstSilenceNs());
            removeFirst();
        }
        trace.stamp(Latency.NO_STAMP);
        startCalls();
    }

    private void removeFirst() {
        waiting.removeFirst();
        uncalled = Math.max(0, uncalled - 1);
    }

    private void startCalls() {
        for (; calling && calls.size() < work.maxInFlight() && uncalled < waiting.size(); uncalled++) {
            if (waiting.isRow(uncalled)) {
                calls.addLast(caller.start(waiting.row(uncalled).copy(), context.newRow(output)));
            }
        }
    }

    private static boolean isUnforked(Plan plan, Node node) {
        return node.upstream().stream().allMatch(from -> plan.readersOf(from).size() == 1 && isUnforked(plan, from));
    }
}
