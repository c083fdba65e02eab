package io.millrace.engine.internal.driver;

import io.millrace.engine.internal.context.EntryContext;
import io.millrace.engine.internal.exchange.StageAgent;
import io.millrace.engine.internal.input.RowPath;
import io.millrace.engine.internal.lifecycle.JobLifecycle;
import io.millrace.engine.internal.metrics.LatencyRecorder;
import io.millrace.engine.internal.sequence.AsyncReplies;
import io.millrace.engine.internal.sequence.ClockTicker;
import io.millrace.engine.internal.sequence.Sequencer;
import io.millrace.ringbuffer.internal.Ring;
import io.millrace.ringbuffer.internal.RingReader;
import io.millrace.ringbuffer.internal.RingWriter;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The work of a staged job's first thread. */
final class SequencerAgent implements StageAgent {
    /** Completes once the sequencer has begun, or the thread has given up. */
    final CompletableFuture<Boolean> begun = new CompletableFuture<>();

    private final Ring ring;
    private final JobLifecycle lifecycle;
    private StagedVersion version;
    private Sequencer sequencer;
    private EntryContext entryContext;
    private @Nullable ClockTicker ticker;
    private @Nullable AsyncReplies replies;

    // A request, like a tick, waits until the rows that were published before it have been read.
    private final Queue<Waiting> requests = new ConcurrentLinkedQueue<>();
    private long tickNs = ClockTicker.NOT_DUE;
    private long tickAfterSlot;

    private record Waiting(Consumer<Sequencer> request, long afterSlot) {}

    SequencerAgent(StagedVersion version, Ring ring, JobLifecycle lifecycle) {
        this.ring = ring;
        this.lifecycle = lifecycle;
        switchTo(version);
    }

    void switchTo(StagedVersion next) {
        version = next;
        sequencer = next.sequencer();
        entryContext = next.runner().entryContext();
        ticker = sequencer.ticker();
        replies = sequencer.replies();
        tickNs = ClockTicker.NOT_DUE;
    }

    /** Any thread may call it, and then has to wake this one. */
    void ask(Consumer<Sequencer> request) {
        requests.add(new Waiting(request, ring.claimed()));
    }

    @Override
    public void onBegin() {
        sequencer.begin();
        begun.complete(true);
    }

    @Override
    public void onEntry(RingReader entry) {
        sequencer.stamp(entry.stampNs());
        if (sequencer.isDirect() || entry.hasMore()) {
            sequencer.offer(entry.buffer(), entry.offset());
        } else {
            sequencer.process(entry.buffer(), entry.offset());
        }
        if (replies != null) {
            replies.catchUp();
        }
    }

    @Override
    public int onEntries(RingReader reader) {
        RowPath path = sequencer.directPathFor(reader.kind(), reader.channel());
        if (path == null) {
            onEntry(reader);
            return 1;
        }
        entryContext.stamp(reader.stampNs());
        return path.onRows(reader);
    }

    @Override
    public void betweenEntries(RingReader reader) {
        sequencer.commit();
        sequencer.stamp(LatencyRecorder.NO_STAMP);
        if (ticker != null) {
            tick(ticker, reader);
        }
        if (replies != null) {
            replies.catchUp();
        }
        while (!requests.isEmpty() && reader.hasRead(requests.element().afterSlot)) {
            requests.remove().request.accept(sequencer);
            reader.parkAtMost(maxParkNs());
        }
        version.outputs.flush();
    }

    @Override
    public long maxParkNs() {
        return ticker == null && replies == null ? RingWriter.FOREVER_NS : ClockTicker.MAX_PARK_NS;
    }

    @Override
    public boolean mustHalt() {
        return lifecycle.hasFailed();
    }

    @Override
    public void onDrained() {
        sequencer.stop();
    }

    @Override
    public void onFailure(String threadName, Throwable cause) {
        lifecycle.fail(threadName, entryContext.sequence(), cause);
    }

    @Override
    public void onSkipped(RingReader entry) {
        sequencer
                .runner()
                .shed(
                        entry.kind(),
                        sequencer.ports().ports().get(entry.channel()).input());
    }

    @Override
    public void release() {
        begun.complete(false);
        version.closeFirstStage();
    }

    private void tick(ClockTicker clock, RingReader reader) {
        if (tickNs == ClockTicker.NOT_DUE) {
            tickNs = clock.begin(false);
            tickAfterSlot = ring.claimed();
        }
        if (tickNs != ClockTicker.NOT_DUE && reader.hasRead(tickAfterSlot)) {
            clock.tick(tickNs);
            tickNs = ClockTicker.NOT_DUE;
        }
    }
}
