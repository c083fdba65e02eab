package io.millrace.engine.internal.flow;

import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.Work;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.operators.internal.Operator;
import io.millrace.ringbuffer.internal.Entries;
import io.millrace.row.BadRowException;
import io.millrace.row.internal.FlatRow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Numbers a job's entries and drives its first stage's operators with them. All that can change a result passes through here, one
 * entry at a time, so output is a function of the entries' order. One thread at a time owns it, and after it throws it is only closed.
 */
public final class Sequencer implements AutoCloseable {
    private final Wiring wiring;
    private final Trace trace;
    private final Input[] inputs;
    private final Map<Node, KeyedPort> keyed = new HashMap<>();
    private final @Nullable ClockFeed clockFeed;
    private final @Nullable Ticker ticker;
    private final @Nullable Replies replies;
    private final FlatRow unreadable = FlatRow.view(EntryKind.UNREADABLE_SCHEMA);

    public Sequencer(Wiring wiring) {
        Plan plan = wiring.parts.plan();
        JobClock clock = wiring.parts.clock();
        List<KeyedPort> followers = new ArrayList<>();
        for (Node node : plan.nodes()) {
            if (node instanceof OperatorNode step && step.work() instanceof Work.Keyed work) {
                keyed.put(node, wiring.keyed(step));
                if (work.usesClock()) {
                    followers.add(keyed.get(node));
                }
            }
        }
        ClockFeed feed = followers.isEmpty() ? null : new ClockFeed(clock, wiring.trace, followers);
        this.wiring = wiring;
        this.trace = wiring.trace;
        this.clockFeed = feed;
        this.inputs = IntStream.range(0, plan.inputs().size())
                .mapToObj(index -> new Input(index, wiring, feed))
                .toArray(Input[]::new);
        List<Input> clocked =
                Arrays.stream(inputs).filter(input -> input.clock != null).toList();
        this.ticker = clocked.isEmpty() && feed == null ? null : new Ticker(clock, trace, clocked, feed);
        List<AsyncStep> asyncSteps = plan.nodes().stream()
                .map(wiring.asyncSteps::get)
                .filter(Objects::nonNull)
                .toList();
        this.replies = asyncSteps.isEmpty() ? null : new Replies(asyncSteps, wiring.parts, wiring.host());
    }

    /** The row of an {@link EntryKind#UNREADABLE} entry. */
    public static FlatRow unreadableRow(BadRowException problem) {
        return FlatRow.allocate(EntryKind.UNREADABLE_SCHEMA, FlatRow.MAX_BYTES)
                .set(EntryKind.REASON, BadRows.storable(Failures.reason(problem)))
                .set(EntryKind.TEXT, BadRows.storable(problem.rowText()));
    }

    public List<Input> inputs() {
        return List.of(inputs);
    }

    public Trace trace() {
        return trace;
    }

    /** Null for a job that has no use for a clock. */
    public @Nullable Ticker ticker() {
        return ticker;
    }

    /** Null for a job that makes no calls. */
    public @Nullable Replies replies() {
        return replies;
    }

    /** Takes an entry laid out as {@link Entries} says. */
    public void onEntry(UnsafeBuffer bytes, int offset) {
        Input input = inputs[Entries.channel(bytes, offset)];
        int kind = Entries.kind(bytes, offset);
        FlatRow view = kind == EntryKind.ROW ? input.view : unreadable;
        onEntry(kind, input, Entries.value(bytes, offset), Entries.row(bytes, offset, view));
    }

    public void onEntry(int kind, Input input, long value, @Nullable FlatRow row) {
        if (trace.isEnding()) {
            skip(kind, input);
            return;
        }
        if (kind != EntryKind.ROW && input.clock != null) {
            input.clock.onArrival();
        }
        switch (kind) {
            case EntryKind.ROW -> {
                trace.position(value);
                input.path().onRow(Objects.requireNonNull(row));
            }
            case EntryKind.UNREADABLE -> onUnreadable(input, Objects.requireNonNull(row), value);
            case EntryKind.WATERMARK -> onWatermark(input, value);
            default -> throw Failures.of(input.name(), trace.sequence() + 1, null, input.sourceFailure());
        }
    }

    /** Sends a query after the last entry. It is no entry itself, since it changes no result. */
    public void inspect(StateQuery query) {
        Objects.requireNonNull(keyed.get(query.step())).inspect(query);
    }

    /** Counts an entry that will never be processed. */
    public void skip(UnsafeBuffer bytes, int offset) {
        skip(Entries.kind(bytes, offset), inputs[Entries.channel(bytes, offset)]);
    }

    private static void skip(int kind, Input input) {
        if (kind == EntryKind.ROW || kind == EntryKind.UNREADABLE) {
            input.counters().shed().increment();
        }
    }

    /** Ends every input that has not ended, which fires all open windows, and waits for the last calls. */
    public void endInputs() {
        for (Input input : inputs) {
            if (input.watermark.watermarkNs() != Operator.END_OF_TIME) {
                onWatermark(input, Operator.END_OF_TIME);
            }
        }
        if (replies != null) {
            replies.awaitAll();
        }
    }

    /** Frees the operators' state. */
    @Override
    public void close() {
        wiring.close();
    }

    private void onWatermark(Input input, long watermarkNs) {
        if (clockFeed != null) {
            clockFeed.beforeEntry(input.index());
        }
        trace.beginSignal(input.index());
        if (input.watermark.advanceTo(watermarkNs)) {
            input.head.onWatermark(watermarkNs, 0);
        }
    }

    private void onUnreadable(Input input, FlatRow record, long position) {
        trace.position(position);
        trace.beginRow(input.index(), input.counters());
        wiring.badRows.unreadable(
                wiring.parts.counters().step(input.node()), record.get(EntryKind.REASON), record.get(EntryKind.TEXT));
    }
}
