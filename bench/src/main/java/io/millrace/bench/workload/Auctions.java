package io.millrace.bench.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The events of Nexmark, an online auction: of every 50, one is a new person, three are new auctions and 46 are bids. There are ten in each
 * millisecond. Half of the bids go to a hot auction and three quarters come from a hot bidder; the rest pick among the newest.
 *
 * <p>In lap n, counted from 0, add n times {@link #LAP_MS} to each time, and n times {@link #LAP_IDS} to each id of a person or an auction.
 */
public final class Auctions {
    public static final long LAP_MS = 100_000;

    /** More than a lap uses, and a multiple of the divisor in q2. */
    public static final long LAP_IDS = 123_000;

    private static final int EVENTS = 1_000_000;
    private static final int EVENTS_PER_MS = 10;
    private static final int FIRST_ID = 1000;
    private static final int HOT_EVERY = 100;
    private static final int OPEN_AUCTIONS = 100;
    private static final int ACTIVE_PEOPLE = 1000;

    /** A text in both forms, so that each engine takes the one that suits it. */
    @SuppressWarnings("ArrayRecordComponent") // Texts are never compared.
    public record Text(String string, byte[] utf8) {}

    /** A bid. Its times, like the others', never fall. */
    public record Bid(long timeMs, long auction, long bidder, long price, Text channel, Text url, Text extra) {}

    /** A new person. */
    public record Person(long timeMs, long id, Text name, Text email, Text city) {}

    /** A new auction. */
    public record Auction(long timeMs, long id, long seller, long initialBid, long category, Text item) {}

    public final Bid[] bids;
    public final Person[] people;
    public final Auction[] auctions;

    public Auctions() {
        SplittableRandom random = new SplittableRandom(4);
        Text[] words = texts(random, 1000, 5, 15);
        Text[] lines = texts(random, 1000, 20, 50);
        List<Bid> newBids = new ArrayList<>();
        List<Person> newPeople = new ArrayList<>();
        List<Auction> newAuctions = new ArrayList<>();
        for (int i = 0; i < EVENTS; i++) {
            long timeMs = i / EVENTS_PER_MS;
            Text word = words[random.nextInt(words.length)];
            Text line = lines[random.nextInt(lines.length)];
            long price = Math.round(Math.pow(10, random.nextDouble() * 6) * 100);
            if (i % 50 == 0) {
                newPeople.add(new Person(timeMs, FIRST_ID + newPeople.size(), word, line, words[random.nextInt(20)]));
            } else if (i % 50 <= 3) {
                long seller = pick(random, newPeople.size(), ACTIVE_PEOPLE, 4);
                newAuctions.add(
                        new Auction(timeMs, FIRST_ID + newAuctions.size(), seller, price, random.nextInt(5), line));
            } else {
                long auction = pick(random, newAuctions.size(), OPEN_AUCTIONS, 2);
                long bidder = pick(random, newPeople.size(), ACTIVE_PEOPLE, 4);
                newBids.add(new Bid(timeMs, auction, bidder, price, word, line, lines[random.nextInt(lines.length)]));
            }
        }
        bids = newBids.toArray(Bid[]::new);
        people = newPeople.toArray(Person[]::new);
        auctions = newAuctions.toArray(Auction[]::new);
    }

    /** The hot id, or once in {@code odds} any of the newest. */
    private static long pick(SplittableRandom random, int made, int newest, int odds) {
        return (long) FIRST_ID
                + (random.nextInt(odds) > 0
                        ? (made - 1) / HOT_EVERY * HOT_EVERY
                        : made - 1 - random.nextInt(Math.min(made, newest)));
    }

    private static Text[] texts(SplittableRandom random, int count, int shortest, int longest) {
        return Stream.generate(() -> random.ints(random.nextInt(shortest, longest + 1), 'a', 'z' + 1)
                        .mapToObj(Character::toString)
                        .collect(Collectors.joining()))
                .limit(count)
                .map(text -> new Text(text, text.getBytes(UTF_8)))
                .toArray(Text[]::new);
    }
}
