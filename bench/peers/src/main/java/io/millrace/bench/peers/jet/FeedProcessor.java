package io.millrace.bench.peers.jet;

import com.hazelcast.jet.core.AbstractProcessor;
import com.hazelcast.jet.core.Watermark;
import io.millrace.bench.peers.Events;
import io.millrace.bench.peers.Feed;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;

/** A cooperative source of the current feed's events, with a watermark where a window ends. */
final class FeedProcessor extends AbstractProcessor implements Feed.Sender {
    /** Ample for the last result to reach a sink that shares this thread. */
    private static final int POLLS_BEFORE_REST = 10_000;

    private final Feed feed = Feed.current();
    private final Events events = new Events(feed.track().workload());

    /** What the outbox had no room for. */
    private final Queue<Object> refused = new ArrayDeque<>();

    private long windowEndMs = events.windowed() ? Events.WINDOW_MS : Long.MAX_VALUE;
    private long idlePolls;

    @Override
    public boolean complete() {
        while (!refused.isEmpty()) {
            if (!tryEmit(refused.element())) {
                return false;
            }
            refused.remove();
        }
        Feed.State state = feed.poll(this);
        idlePolls = state == Feed.State.IDLE ? idlePolls + 1 : 0;
        if (idlePolls > POLLS_BEFORE_REST) {
            rest();
        }
        return state == Feed.State.ENDED;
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
            windowEndMs += Events.WINDOW_MS;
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
