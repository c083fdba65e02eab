package io.millrace.bench.peers;

import static java.util.Objects.requireNonNull;

import io.millrace.bench.contest.Contender;
import io.millrace.bench.contest.Pace;
import io.millrace.bench.contest.Track;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Hands laps from the harness to a source that an engine polls on its own thread. That thread owns {@link #poll} and
 * {@link #more}; the harness's owns the contender.
 */
public final class LapFeed {
    private static final int EVENTS_PER_POLL = 1024;

    /** Engines serialise their functions, which can therefore find the feed only here. A JVM runs one entry at a time. */
    private static volatile @Nullable LapFeed current;

    /** What a poll left to do. */
    public enum State {
        BUSY,
        IDLE,
        ENDED
    }

    /** Gives events to the engine. */
    @FunctionalInterface
    public interface Sender {
        /** Takes one event, and says whether it has room for another. */
        boolean send(long lap, int index);
    }

    private record Order(int laps, boolean last, CompletableFuture<Boolean> sent, CompletableFuture<Order> next) {
        Order(int laps, boolean last) {
            this(laps, last, new CompletableFuture<>(), new CompletableFuture<>());
        }
    }

    private final Track track;
    private CompletableFuture<Order> placed = new CompletableFuture<>();
    private CompletableFuture<Order> taken = placed;
    private long lapsDone;
    private long lap;
    private int index;

    private LapFeed(Track track) {
        this.track = track;
    }

    /** Makes the feed of the job that is about to be built. */
    public static LapFeed open(Track track) {
        LapFeed feed = new LapFeed(track);
        current = feed;
        return feed;
    }

    public static LapFeed current() {
        return requireNonNull(current, "no feed is open");
    }

    public Track track() {
        return track;
    }

    /** Sends some of the events that are ordered and due, and never waits. */
    public State poll(Sender sender) {
        if (!taken.isDone()) {
            return State.IDLE;
        }
        Order order = taken.join();
        if (order.last()) {
            return State.ENDED;
        }
        if (lap < lapsDone + order.laps()) {
            sendSome(sender);
        } else {
            lapsDone = lap;
            taken = order.next();
            order.sent().complete(true);
        }
        return State.BUSY;
    }

    private void sendSome(Sender sender) {
        Pace pace = track.pace();
        int perLap = track.workload().eventsPerLap();
        int end = Math.min(index + EVENTS_PER_POLL, perLap);
        int next = index;
        boolean room = true;
        while (room && next < end && pace.tryNext()) {
            room = sender.send(lap, next++);
        }
        index = next % perLap;
        lap += next / perLap;
    }

    /** Completes when a poll would no longer be idle. */
    public CompletableFuture<?> more() {
        return taken;
    }

    /** Waits until the job polls, and gives the contender that drives it. That closes the engine, whether the job ends or fails. */
    public Contender drive(CompletableFuture<?> job, AutoCloseable engine) throws Exception {
        Contender contender = new Contender() {
            @Override
            public void run(int laps) throws Exception {
                Order order = new Order(laps, false);
                place(order);
                CompletableFuture.anyOf(job, order.sent()).get();
                if (!order.sent().isDone()) {
                    throw new IllegalStateException("the job ended before its input did");
                }
            }

            @Override
            public void finish() throws Exception {
                try (engine) {
                    place(new Order(0, true));
                    job.get();
                }
            }
        };
        try {
            contender.run(0);
        } catch (Exception e) {
            engine.close();
            throw e;
        }
        return contender;
    }

    private void place(Order order) {
        placed.complete(order);
        placed = order.next();
    }
}
