package io.millrace.bench.own;

import io.millrace.bench.workload.Nexmark;
import io.millrace.engine.EventTime;
import io.millrace.engine.Pipeline;
import io.millrace.engine.RowStream;
import io.millrace.operators.Aggregates;
import io.millrace.operators.KeyContext;
import io.millrace.operators.KeyedFunction;
import io.millrace.operators.ListState;
import io.millrace.operators.RowEmitter;
import io.millrace.operators.State;
import io.millrace.operators.ValueState;
import io.millrace.operators.Window;
import io.millrace.operators.Windows;
import io.millrace.row.DecimalField;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import io.millrace.row.TimestampField;
import java.time.Duration;
import java.util.function.Supplier;

/** Nexmark's queries in Java. Their results' fields have the names that {@link NexmarkSql} gives them. */
final class NexmarkJava {
    private static final Duration WINDOW = Duration.ofMillis(Nexmark.WINDOW_MS);
    private static final Duration SLIDE = Duration.ofMillis(Nexmark.SLIDE_MS);

    private static final Schema EUROS = Schema.builder()
            .int64("auction")
            .int64("bidder")
            .decimal("price", 3)
            .timestamp("ts")
            .string("extra")
            .build();
    private static final LongField EURO_AUCTION = EUROS.longField("auction");
    private static final LongField EURO_BIDDER = EUROS.longField("bidder");
    private static final DecimalField EURO_PRICE = EUROS.decimalField("price");
    private static final TimestampField EURO_TS = EUROS.timestampField("ts");
    private static final StringField EURO_EXTRA = EUROS.stringField("extra");

    private NexmarkJava() {}

    static RowStream addTo(Pipeline pipeline, Nexmark.Question question) {
        Supplier<RowStream> bids = () -> pipeline.input("bids", BidLaps.BID, EventTime.of("ts"));
        return switch (question) {
            case Q0 -> bids.get();
            case Q1 -> bids.get().map(EUROS, NexmarkJava::inEuros);
            case Q2 -> bids.get().filter(bid -> bid.get(BidLaps.AUCTION) % 123 == 0);
            case Q5 -> hotAuctions(bids.get());
            case Q7 ->
                bids.get().keyBy().process(BidLaps.BID, new HighestBids(), HighestBids.BEST, HighestBids.LEADERS);
            case Q8 -> newSellers(pipeline);
            case Q11 ->
                bids.get()
                        .keyBy("bidder")
                        .window(Windows.session(WINDOW))
                        .aggregate(Aggregates.count().as("n"));
        };
    }

    private static Row inEuros(Row bid, RowWriter out) {
        return out.set(EURO_AUCTION, bid.get(BidLaps.AUCTION))
                .set(EURO_BIDDER, bid.get(BidLaps.BIDDER))
                .setUnscaled(EURO_PRICE, Math.multiplyExact(bid.get(BidLaps.PRICE), 908))
                .set(EURO_TS, bid.get(BidLaps.TS))
                .setFrom(EURO_EXTRA, bid, BidLaps.EXTRA);
    }

    private static RowStream hotAuctions(RowStream bids) {
        RowStream counts = bids.keyBy("auction")
                .window(Windows.sliding(WINDOW, SLIDE))
                .aggregate(Aggregates.count().as("n"));
        return counts.keyBy(Window.END).process(MostBids.COUNT, new MostBids(), MostBids.LEADERS);
    }

    private static RowStream newSellers(Pipeline pipeline) {
        RowStream joined = pipeline.input("people", SellerLaps.PERSON, EventTime.of("ts"))
                .keyBy("id", "name")
                .window(Windows.tumbling(WINDOW))
                .aggregate(Aggregates.count());
        RowStream selling = pipeline.input("auctions", SellerLaps.AUCTION, EventTime.of("ts"))
                .keyBy("seller")
                .window(Windows.tumbling(WINDOW))
                .aggregate(Aggregates.count());
        return joined.keyBy("id")
                .intervalJoin(selling.keyBy("seller"), Duration.ZERO, Duration.ZERO)
                .combine();
    }

    /** Keeps the auctions that lead a window, as Flink's program does. */
    private static final class MostBids implements KeyedFunction {
        static final Schema COUNT = Schema.builder()
                .int64("auction")
                .timestamp(Window.START)
                .timestamp(Window.END)
                .int64("n")
                .build();
        static final State<ListState> LEADERS = State.list("leaders", COUNT);

        private static final TimestampField END = COUNT.timestampField(Window.END);
        private static final LongField BIDS = COUNT.longField("n");

        @Override
        public void onRow(Row count, KeyContext key, RowEmitter out) {
            ListState leaders = key.state(LEADERS);
            long most = leaders.size() == 0 ? 0 : leaders.get(0).get(BIDS);
            if (count.get(BIDS) > most) {
                leaders.clear();
                key.setTimer(count.get(END));
            }
            if (count.get(BIDS) >= most) {
                leaders.add(count);
            }
        }

        @Override
        public void onTimer(KeyContext key, RowEmitter out) {
            ListState leaders = key.state(LEADERS);
            for (int i = 0; i < leaders.size(); i++) {
                out.add(leaders.get(i));
            }
            leaders.clear();
        }
    }

    /** Keeps the newest window's highest price, and the bids that this did not rule out when they came. */
    private static final class HighestBids implements KeyedFunction {
        private static final long WINDOW_NS = WINDOW.toNanos();
        private static final Schema HIGHEST =
                Schema.builder().int64("end").int64("price").build();
        private static final LongField END = HIGHEST.longField("end");
        private static final LongField PRICE = HIGHEST.longField("price");
        static final State<ValueState> BEST = State.value("best", HIGHEST);
        static final State<ListState> LEADERS = State.list("leaders", BidLaps.BID);

        @Override
        public void onRow(Row bid, KeyContext key, RowEmitter out) {
            long endNs = endOf(bid);
            Row best = key.state(BEST).get();
            if (best == null || endNs != best.get(END) || bid.get(BidLaps.PRICE) >= best.get(PRICE)) {
                lead(bid, key, endNs, best == null || endNs >= best.get(END));
            }
        }

        @Override
        public void onTimer(KeyContext key, RowEmitter out) {
            ListState leaders = key.state(LEADERS);
            long highest = Long.MIN_VALUE;
            for (int i = 0; i < leaders.size(); i++) {
                Row bid = leaders.get(i);
                highest = endOf(bid) == key.timeNs() ? Math.max(highest, bid.get(BidLaps.PRICE)) : highest;
            }
            for (int left = leaders.size(); left > 0; left--) {
                Row bid = leaders.get(0);
                if (endOf(bid) != key.timeNs()) {
                    leaders.add(bid);
                } else if (bid.get(BidLaps.PRICE) == highest) {
                    out.add(bid);
                }
                leaders.removeFirst();
            }
        }

        private static void lead(Row bid, KeyContext key, long endNs, boolean isOfNewestWindow) {
            if (isOfNewestWindow) {
                key.state(BEST).edit().set(END, endNs).set(PRICE, bid.get(BidLaps.PRICE));
            }
            key.state(LEADERS).add(bid);
            key.setTimer(endNs);
        }

        private static long endOf(Row bid) {
            return (Math.floorDiv(bid.get(BidLaps.TS), WINDOW_NS) + 1) * WINDOW_NS;
        }
    }
}
