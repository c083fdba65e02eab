package io.millrace.bench.floor;

import io.millrace.bench.contest.Entry;
import io.millrace.bench.contest.Roster;
import java.util.List;

/** The hand-written entries. */
public final class Floors implements Roster {
    public static final String LOOP = "Hand-written loop";
    public static final String GUARDED = "Hand-written, same guarantees";
    public static final String RING = "Bare ring";
    public static final String RING_AND_APPEND = "Bare ring and append";
    public static final String RING_AND_LOOP = "Bare ring, then the loop";
    public static final List<String> NAMES = List.of(LOOP, GUARDED, RING, RING_AND_APPEND, RING_AND_LOOP);

    /** Where Millrace misses a target, the most time that it should take, in times hand-written code with its guarantees. */
    public static final double GUARDED_TARGET = 1.25;

    @Override
    public List<Entry> entries() {
        return List.of(
                loop("w1", Entry.Use.THROUGHPUT, W1Loop::new),
                new Entry("w1", GUARDED, Entry.Threads.ONE, Entry.Use.THROUGHPUT, List.of(), W1Guarded::new),
                new Entry("w1", RING_AND_LOOP, Entry.Threads.CROSSING, Entry.Use.THROUGHPUT, List.of(), W1Ring::new),
                loop("w1-strings", Entry.Use.THROUGHPUT, W1StringsLoop::new),
                loop("w1-10m", Entry.Use.THROUGHPUT, W1ManyLoop::new),
                loop("w2", Entry.Use.BOTH, W2Loop::new),
                ring(RING, BareRing.Reader.HANDS_ON),
                ring(RING_AND_APPEND, BareRing.Reader.APPENDS),
                ring(RING_AND_LOOP, BareRing.Reader.ADDS_UP));
    }

    private static Entry loop(String workload, Entry.Use use, Entry.Starter starter) {
        return new Entry(workload, LOOP, Entry.Threads.ONE, use, List.of(), starter);
    }

    private static Entry ring(String name, BareRing.Reader reader) {
        return new Entry(
                "w2", name, Entry.Threads.CROSSING, Entry.Use.LATENCY, List.of(), track -> new BareRing(track, reader));
    }
}
