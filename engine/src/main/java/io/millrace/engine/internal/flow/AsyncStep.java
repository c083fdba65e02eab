package io.millrace.engine.internal.flow;

import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.Work;
import io.millrace.engine.internal.metrics.JobCounters;
import io.millrace.engine.internal.metrics.Latency;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateLimitException;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Runs {@code mapAsync}. Rows and watermarks wait in one queue, the first rows have calls, and the reply to the very first is an
 * entry of the sequence. It belongs to the sequencer's thread.
 */
final class AsyncStep implements Operator, AutoCloseable {
    private final Work.Async work;
    private final Schema output;
    private final JobCounters counters;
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

    AsyncStep(OperatorNode node, JobParts parts, OperatorContext context, Trace trace, Operator next) {
        this.work = (Work.Async) node.work();
        this.output = node.schema();
        this.counters = parts.counters();
        this.context = context;
        this.trace = trace;
        this.next = next;
        this.waiting = new WaitingRows(context.store(), node.upstream().get(0).schema());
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

    /** Makes an entry of the first row's reply, and says whether it had one. {@code impatient} takes an open call for timed out. */
    boolean deliverNext(boolean impatient) {
        Caller.Call call = calls.peekFirst();
        if (call == null || !call.settle(impatient)) {
            return false;
        }
        calls.removeFirst();
        waiting.resumeFirst(trace, !soleHeir);
        long timeNs = waiting.firstTimeNs();
        removeFirst();
        Throwable failure = call.failure();
        FlatRow result = call.result();
        if (failure != null) {
            context.reject(call.row(), failure);
        } else if (result != null) {
            next.onRow(result, timeNs);
        }
        while (waiting.size() > 0 && !waiting.isRow(0)) {
            trace.beginFiring();
            next.onWatermark(waiting.firstTimeNs(), waiting.firstSilenceNs());
            removeFirst();
        }
        trace.stamp(Latency.NO_STAMP);
        startCalls();
        return true;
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

    private void removeFirst() {
        waiting.removeFirst();
        uncalled = Math.max(0, uncalled - 1);
    }

    private void startCalls() {
        for (; calls.size() < work.maxInFlight() && uncalled < waiting.size(); uncalled++) {
            if (waiting.isRow(uncalled)) {
                calls.addLast(caller.start(waiting.row(uncalled).copy(), context.newRow(output)));
            }
        }
    }

    private static boolean isUnforked(Plan plan, Node node) {
        return node.upstream().stream().allMatch(from -> plan.readersOf(from).size() == 1 && isUnforked(plan, from));
    }
}
