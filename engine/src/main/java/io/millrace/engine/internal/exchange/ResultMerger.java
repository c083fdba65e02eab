package io.millrace.engine.internal.exchange;

import io.millrace.engine.internal.context.EntryContext;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.context.StageOutputs;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.stage.OperatorChain;
import io.millrace.engine.internal.stage.RejectedRows;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.ringbuffer.WaitStrategy;
import io.millrace.ringbuffer.internal.Ring;
import io.millrace.ringbuffer.internal.RingEntries;
import io.millrace.ringbuffer.internal.RingReader;
import io.millrace.ringbuffer.internal.RingWriter;
import io.millrace.row.Row;
import io.millrace.row.internal.FlatRow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.ObjLongConsumer;
import org.agrona.LangUtil;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Plays back the results of one step's workers, as the script asks. It belongs to the later stage's thread. */
final class ResultMerger {
    /** A worker that keeps the stage waiting for this many rounds is slow, and earlier results shouldn't wait with it. */
    private static final int ROUNDS_BEFORE_FLUSH = 20;

    final List<ParallelWorker> workers = new ArrayList<>();
    final Operator next;

    private final StageOutputs outputs;
    private final EntryContext entryContext;
    private final RejectedRows[] reports;
    private final Cursor[] cursors;
    private final FlatRow resultView;
    private final FlatRow[] stepViews;
    private final List<ObjLongConsumer<Row>> watchers;
    private final FlatRow[] lateViews;

    // The watermark of the merged step at hand.
    private boolean hasWatermark;
    private long watermarkNs;
    private long silenceNs;

    ResultMerger(
            JobContext jobContext,
            Partitioner partitioner,
            OperatorChain chain,
            StageOutputs outputs,
            WaitStrategy waitStrategy) {
        Plan.WorkerGroup plan = partitioner.workers;
        this.outputs = outputs;
        this.entryContext = chain.entryContext;
        this.next = chain.readersOf(plan.tail());
        this.reports = plan.nodes().stream().map(chain::reportsOf).toArray(RejectedRows[]::new);
        this.resultView = FlatRow.view(plan.tail().schema());
        this.stepViews =
                plan.nodes().stream().map(node -> FlatRow.view(node.schema())).toArray(FlatRow[]::new);
        this.watchers = plan.nodes().stream()
                .map(node -> Objects.<ObjLongConsumer<Row>>requireNonNullElse(
                        jobContext.watcherOf(node), (row, sequence) -> {}))
                .toList();
        this.lateViews = ParallelWorker.viewsOf(plan);
        this.cursors = new Cursor[partitioner.links.length];
        for (int i = 0; i < cursors.length; i++) {
            Plan.ThreadSpec thread = plan.threads().get(i);
            cursors[i] =
                    new Cursor(new ExchangeChannel(new Ring(thread.slots(), thread.slotBytes(), false, waitStrategy)));
            workers.add(new ParallelWorker(jobContext, plan, i, reports, partitioner.links[i], cursors[i].link));
        }
    }

    void playOne(int worker) {
        cursors[worker].play();
    }

    /** Merges what every worker made of one watermark or clock time, in the order in which one operator would have given it. */
    void playAll() {
        hasWatermark = false;
        for (Cursor cursor : cursors) {
            cursor.play();
        }
        for (Cursor first = first(); first != null; first = first()) {
            first.play();
        }
        if (hasWatermark) {
            next.onWatermark(watermarkNs, silenceNs);
        }
    }

    /** Tells the workers that nobody reads their results any more. Any thread may call it. */
    void closeRings() {
        Arrays.stream(cursors).forEach(cursor -> cursor.link.ring().close());
    }

    private @Nullable Cursor first() {
        Cursor first = null;
        for (Cursor cursor : cursors) {
            if (cursor.hasResults && (first == null || cursor.precedes(first))) {
                first = cursor;
            }
        }
        return first;
    }

    /** A worker that still holds results is not idle, and then the step is not. It may also hold its watermark back for them. */
    private void takeWatermark(long workerWatermarkNs, long workerSilenceNs) {
        if (!hasWatermark || (workerSilenceNs == 0 && (silenceNs != 0 || workerWatermarkNs < watermarkNs))) {
            hasWatermark = true;
            watermarkNs = workerWatermarkNs;
            silenceNs = workerSilenceNs;
        }
    }

    private final class Cursor {
        private final ExchangeChannel link;
        private final RingReader reader;
        private boolean hasResults;
        private long orderTimeNs;
        private long orderRound;
        private long orderNumber;

        Cursor(ExchangeChannel link) {
            this.link = link;
            this.reader = new RingReader(link.ring(), RingWriter.FOREVER_NS);
        }

        boolean precedes(Cursor other) {
            if (orderTimeNs != other.orderTimeNs) {
                return orderTimeNs < other.orderTimeNs;
            }
            return orderRound != other.orderRound ? orderRound < other.orderRound : orderNumber < other.orderNumber;
        }

        /** Plays up to the end of the step, or up to results that have a new place in the order. */
        void play() {
            long workerSilenceNs = 0;
            while (true) {
                awaitEntry();
                UnsafeBuffer bytes = reader.buffer();
                int channel = RingEntries.channel(bytes, reader.offset());
                long value = RingEntries.value(bytes, reader.offset());
                int kind = RingEntries.kind(bytes, reader.offset());
                switch (kind) {
                    case ExchangeEvents.ROW -> next.onRow(RingEntries.row(bytes, reader.offset(), resultView), value);
                    case ExchangeEvents.WATCHED ->
                        watchers.get(channel)
                                .accept(
                                        RingEntries.row(bytes, reader.offset(), stepViews[channel]),
                                        entryContext.sequence());
                    case ExchangeEvents.LATE ->
                        reports[0].late(channel, RingEntries.row(bytes, reader.offset(), lateViews[channel]), value);
                    case ExchangeEvents.REJECT -> {
                        ExchangeEvents.Rejection rejection = link.takeAttachment(ExchangeEvents.Rejection.class);
                        reports[channel].reject(rejection.row(), rejection.cause());
                    }
                    case ExchangeEvents.FAILED -> LangUtil.rethrowUnchecked(link.takeAttachment(Throwable.class));
                    case ExchangeEvents.REVISION -> reports[0].revision((int) value);
                    case ExchangeEvents.SILENCE -> workerSilenceNs = value;
                    case ExchangeEvents.WATERMARK -> takeWatermark(value, workerSilenceNs);
                    case ExchangeEvents.ORDER -> {
                        orderTimeNs = value;
                        orderRound = OperatorContext.FIRST_ROUND;
                    }
                    case ExchangeEvents.ROUND -> orderRound = value;
                    default -> {
                        hasResults = kind == ExchangeEvents.NUMBER;
                        orderNumber = value;
                        return;
                    }
                }
            }
        }

        private void awaitEntry() {
            for (long round = 1; !reader.next(); round++) {
                if (reader.isDrained()) {
                    throw new IllegalStateException("a parallel thread was stopped before it had finished its rows");
                }
                if (round == ROUNDS_BEFORE_FLUSH) {
                    outputs.flush();
                }
                reader.idle();
            }
        }
    }
}
