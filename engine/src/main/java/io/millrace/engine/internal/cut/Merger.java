package io.millrace.engine.internal.cut;

import io.millrace.engine.internal.flow.JobParts;
import io.millrace.engine.internal.flow.Reports;
import io.millrace.engine.internal.flow.StageHost;
import io.millrace.engine.internal.flow.Wiring;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.ringbuffer.WaitStrategy;
import io.millrace.ringbuffer.internal.Entries;
import io.millrace.ringbuffer.internal.Ring;
import io.millrace.ringbuffer.internal.RingReader;
import io.millrace.ringbuffer.internal.RingWriter;
import io.millrace.row.Row;
import io.millrace.row.internal.FlatRow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.agrona.LangUtil;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Plays back the results of one step's lanes, as the script asks. It belongs to the later stage's thread. */
final class Merger {
    /** A lane that keeps the stage waiting for this many rounds is slow, and earlier results shouldn't wait with it. */
    private static final int ROUNDS_BEFORE_FLUSH = 20;

    final List<Lane> lanes = new ArrayList<>();
    final Operator next;

    private final StageHost host;
    private final Reports[] reports;
    private final Cursor[] cursors;
    private final FlatRow resultView;
    private final FlatRow[] stepViews;
    private final List<Consumer<Row>> watchers;
    private final FlatRow[] lateViews;

    // The watermark of the merged step at hand.
    private boolean hasWatermark;
    private long watermarkNs;
    private long silenceNs;

    Merger(JobParts parts, Router router, Wiring wiring, StageHost host, WaitStrategy waitStrategy) {
        Plan.Lanes plan = router.lanes;
        this.host = host;
        this.next = wiring.readersOf(plan.tail());
        this.reports = plan.nodes().stream().map(wiring::reportsOf).toArray(Reports[]::new);
        this.resultView = FlatRow.view(plan.tail().schema());
        this.stepViews =
                plan.nodes().stream().map(node -> FlatRow.view(node.schema())).toArray(FlatRow[]::new);
        this.watchers = plan.nodes().stream()
                .map(node -> Objects.<Consumer<Row>>requireNonNullElse(parts.watcherOf(node), row -> {}))
                .toList();
        this.lateViews = Lane.viewsOf(plan);
        this.cursors = new Cursor[router.links.length];
        for (int i = 0; i < cursors.length; i++) {
            Plan.ThreadSpec thread = plan.threads().get(i);
            cursors[i] = new Cursor(new Link(new Ring(thread.slots(), thread.slotBytes(), false, waitStrategy)));
            lanes.add(new Lane(parts, plan, i, reports, router.links[i], cursors[i].link));
        }
    }

    void playOne(int lane) {
        cursors[lane].play();
    }

    /** Merges what every lane made of one watermark or clock time, in the order in which one operator would have given it. */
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

    /** Tells the lanes that nobody reads their results any more. Any thread may call it. */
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

    /** The lanes agree, except that one that still holds results is not idle, and then the step is not. */
    private void takeWatermark(long laneWatermarkNs, long laneSilenceNs) {
        if (!hasWatermark || laneSilenceNs == 0) {
            hasWatermark = true;
            watermarkNs = laneWatermarkNs;
            silenceNs = laneSilenceNs;
        }
    }

    private final class Cursor {
        private final Link link;
        private final RingReader reader;
        private boolean hasResults;
        private long orderTimeNs;
        private long orderRound;
        private long orderNumber;

        Cursor(Link link) {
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
            long laneSilenceNs = 0;
            while (true) {
                awaitEntry();
                UnsafeBuffer bytes = reader.buffer();
                int channel = Entries.channel(bytes, reader.offset());
                long value = Entries.value(bytes, reader.offset());
                int kind = Entries.kind(bytes, reader.offset());
                switch (kind) {
                    case Events.ROW -> next.onRow(Entries.row(bytes, reader.offset(), resultView), value);
                    case Events.WATCHED ->
                        watchers.get(channel).accept(Entries.row(bytes, reader.offset(), stepViews[channel]));
                    case Events.LATE ->
                        reports[0].late(channel, Entries.row(bytes, reader.offset(), lateViews[channel]), value);
                    case Events.REJECT -> {
                        Events.Rejection rejection = link.takeAttachment(Events.Rejection.class);
                        reports[channel].reject(rejection.row(), rejection.cause());
                    }
                    case Events.FAILED -> LangUtil.rethrowUnchecked(link.takeAttachment(Throwable.class));
                    case Events.REVISION -> reports[0].revision((int) value);
                    case Events.SILENCE -> laneSilenceNs = value;
                    case Events.WATERMARK -> takeWatermark(value, laneSilenceNs);
                    case Events.ORDER -> {
                        orderTimeNs = value;
                        orderRound = OperatorContext.FIRST_ROUND;
                    }
                    case Events.ROUND -> orderRound = value;
                    default -> {
                        hasResults = kind == Events.NUMBER;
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
                    host.flush();
                }
                reader.idle();
            }
        }
    }
}
