package io.millrace.bench.workload;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** One of Nexmark's queries over {@link Auctions}. An engine is sent only the kinds of event that the query reads. */
public record Nexmark(Nexmark.Question question, Auctions events) implements Workload {
    public static final long WINDOW_MS = 10_000;
    public static final long SLIDE_MS = 2000;

    /** The queries, each with the arguments of {@link #digest} for one of its results. */
    public enum Question {
        /** Each bid's auction, bidder, price, time and extra text: (auction + bidder, time, price + the text's length). */
        Q0,
        /** The same, with the price times 0.908 as an exact decimal: (auction + bidder, time, its thousandths + the text's length). */
        Q1,
        /** The bids on auctions whose id divides by 123: (auction, 0, price). */
        Q2,
        /** The auctions with the most bids, ties included, in ten seconds sliding by two: (auction, 0, bids). */
        Q5,
        /** The highest bids, ties included, in each ten seconds: as in q0. */
        Q7,
        /** The people who open an auction within the ten seconds in which they joined, once each: (id, the window's start, the name's length). */
        Q8,
        /** Each bidder's sessions, with a gap of ten seconds: (bidder, start + end, bids). */
        Q11
    }

    /** Times are in milliseconds. */
    public static long digest(long id, long timeMs, long value) {
        return (id * 31 + timeMs + 1) * (value * 2 + 1);
    }

    @Override
    public int eventsPerLap() {
        return question == Question.Q8 ? events.people.length + events.auctions.length : events.bids.length;
    }

    @Override
    public long slowChecksum(int laps) {
        List<Auctions.Bid> bids = question == Question.Q8 ? List.of() : bidsOf(laps);
        return switch (question) {
            case Q0 ->
                bids.stream().mapToLong(bid -> digestOf(bid, bid.price())).sum();
            case Q1 ->
                bids.stream().mapToLong(bid -> digestOf(bid, bid.price() * 908)).sum();
            case Q2 ->
                bids.stream()
                        .filter(bid -> bid.auction() % 123 == 0)
                        .mapToLong(bid -> digest(bid.auction(), 0, bid.price()))
                        .sum();
            case Q5 -> hotAuctions(bids);
            case Q7 -> highestBids(bids);
            case Q8 -> newSellers(laps);
            case Q11 -> sessions(bids);
        };
    }

    private List<Auctions.Bid> bidsOf(int laps) {
        List<Auctions.Bid> all = new ArrayList<>();
        for (long lap = 0; lap < laps; lap++) {
            long ids = lap * Auctions.LAP_IDS;
            for (Auctions.Bid bid : events.bids) {
                all.add(new Auctions.Bid(
                        bid.timeMs() + lap * Auctions.LAP_MS,
                        bid.auction() + ids,
                        bid.bidder() + ids,
                        bid.price(),
                        bid.channel(),
                        bid.url(),
                        bid.extra()));
            }
        }
        return all;
    }

    private static long digestOf(Auctions.Bid bid, long price) {
        return digest(
                bid.auction() + bid.bidder(), bid.timeMs(), price + bid.extra().utf8().length);
    }

    private static long hotAuctions(List<Auctions.Bid> bids) {
        Map<Long, Map<Long, Long>> windows = new HashMap<>();
        for (Auctions.Bid bid : bids) {
            for (long back = 0; back < WINDOW_MS / SLIDE_MS; back++) {
                windows.computeIfAbsent(bid.timeMs() / SLIDE_MS - back, window -> new HashMap<>())
                        .merge(bid.auction(), 1L, Long::sum);
            }
        }
        long checksum = 0;
        for (Map<Long, Long> counts : windows.values()) {
            long most = Collections.max(counts.values());
            for (Map.Entry<Long, Long> count : counts.entrySet()) {
                checksum += count.getValue() == most ? digest(count.getKey(), 0, most) : 0;
            }
        }
        return checksum;
    }

    private static long highestBids(List<Auctions.Bid> bids) {
        Map<Long, Long> highest = new HashMap<>();
        bids.forEach(bid -> highest.merge(bid.timeMs() / WINDOW_MS, bid.price(), Math::max));
        return bids.stream()
                .filter(bid -> highest.getOrDefault(bid.timeMs() / WINDOW_MS, 0L) == bid.price())
                .mapToLong(bid -> digestOf(bid, bid.price()))
                .sum();
    }

    private long newSellers(int laps) {
        Set<List<Long>> sellers = Arrays.stream(events.auctions)
                .map(auction -> List.of(auction.seller(), auction.timeMs() / WINDOW_MS))
                .collect(Collectors.toSet());
        long checksum = 0;
        for (long lap = 0; lap < laps; lap++) {
            for (Auctions.Person person : events.people) {
                long window = person.timeMs() / WINDOW_MS;
                if (sellers.contains(List.of(person.id(), window))) {
                    checksum += digest(
                            person.id() + lap * Auctions.LAP_IDS,
                            window * WINDOW_MS + lap * Auctions.LAP_MS,
                            person.name().utf8().length);
                }
            }
        }
        return checksum;
    }

    private static long sessions(List<Auctions.Bid> bids) {
        long checksum = 0;
        for (List<Auctions.Bid> own : bids.stream()
                .collect(Collectors.groupingBy(Auctions.Bid::bidder))
                .values()) {
            int first = 0;
            for (int i = 0; i < own.size(); i++) {
                long endMs = own.get(i).timeMs() + WINDOW_MS;
                if (i + 1 == own.size() || own.get(i + 1).timeMs() >= endMs) {
                    checksum += digest(own.get(i).bidder(), own.get(first).timeMs() + endMs, i + 1 - first);
                    first = i + 1;
                }
            }
        }
        return checksum;
    }
}
