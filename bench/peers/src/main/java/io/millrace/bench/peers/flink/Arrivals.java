package io.millrace.bench.peers.flink;

import io.millrace.bench.workload.Auctions;
import io.millrace.bench.workload.Nexmark;
import io.millrace.bench.workload.Workload;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.Stream;

/** Makes records of Nexmark's people and auctions, merged in time order. */
abstract class Arrivals<T> implements RecordFactory<T> {
    private final Object[] merged;

    Arrivals(Workload workload) {
        Auctions events = ((Nexmark) workload).events();
        merged = Stream.<Object>concat(Arrays.stream(events.people), Arrays.stream(events.auctions))
                .sorted(Comparator.comparingLong(Arrivals::offsetMs))
                .toArray();
    }

    /** The lap adds {@code ids} to every id. */
    abstract T person(Auctions.Person person, long timeMs, long ids);

    abstract T auction(Auctions.Auction auction, long timeMs, long ids);

    private static long offsetMs(Object event) {
        return event instanceof Auctions.Person person ? person.timeMs() : ((Auctions.Auction) event).timeMs();
    }

    @Override
    public final long timeMs(long lap, int index) {
        return offsetMs(merged[index]) + lap * Auctions.LAP_MS;
    }

    @Override
    public final T make(long lap, int index) {
        long timeMs = timeMs(lap, index);
        long ids = lap * Auctions.LAP_IDS;
        return merged[index] instanceof Auctions.Person person
                ? person(person, timeMs, ids)
                : auction((Auctions.Auction) merged[index], timeMs, ids);
    }
}
