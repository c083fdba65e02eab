package io.millrace.bench.peers.jet;

import com.hazelcast.jet.core.AbstractProcessor;
import com.hazelcast.jet.core.Watermark;
import io.millrace.bench.peers.LapFeed;
import io.millrace.bench.peers.PeerEvents;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;

/** A cooperative source of the current feed's events, with a watermark where a window ends. */
final class FeedProcessor extends AbstractProcessor implements LapFeed.Sender {
    /** Ample for the last result to reach a sink that shares this thread. */
    private static final int POLLS_BEFORE_REST = 10_000;

    private final LapFeed feed = LapFeed.current();
    private final PeerEvents events = new PeerEvents(feed.track().workload());

    /** What the outbox had no room for. */
    private final Queue<Object> refused = new ArrayDeque<>();

    private long windowEndMs = events.windowed() ? PeerEvents.WINDOW_MS : Long.MAX_VALUE;
    private long idlePolls;

    @Override
    public boolean complete() {
        while (!refused.isEmpty()) {
            if (!tryEmit(refused.element())) {
                return false;
            }
            refused.remove();
        }
        LapFeed.State state = feed.poll(this);
        idlePolls = state == LapFeed.State.IDLE ? idlePolls + 1 : 0;
        if (idlePolls > POLLS_BEFORE_REST) {
            rest();
        }
        return state == LapFeed.State.ENDED;
    }

    /** The worker never parks of itself, and between runs it must leave the core to others. */
    private void rest() {
        feed.more().copy().completeOnTimeout(null, 100, TimeUnit.MILLISECONDS).join();
    }

    @Override
    public boolean send(long lap, int index) {
        long timeMs = events.timeMs(lap, index);
        boolean room = true;
        if (timeMs >= windowEndMs) {
            room = emit(new Watermark(windowEndMs), room);
            windowEndMs += PeerEvents.WINDOW_MS;
        }
        return emit(new Event(timeMs, events.key(index), events.amount(index)), room);
    }

    private boolean emit(Object item, boolean room) {
        if (room && tryEmit(item)) {
            return true;
        }
        refused.add(item);
        return false;
    }
}
