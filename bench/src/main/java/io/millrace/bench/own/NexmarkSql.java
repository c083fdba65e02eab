package io.millrace.bench.own;

import io.millrace.bench.workload.Nexmark;
import io.millrace.engine.Pipeline;
import io.millrace.engine.RowStream;
import io.millrace.query.Inputs;
import io.millrace.query.Query;

/** Nexmark's queries in SQL. */
final class NexmarkSql {
    private NexmarkSql() {}

    static RowStream addTo(Pipeline pipeline, Nexmark.Question question) {
        Query query = Query.parse(text(question) + " WITH (TIMESTAMP = 'ts')");
        return question == Nexmark.Question.Q8
                ? query.addTo(
                        pipeline,
                        Inputs.none().stream("people", SellerLaps.PERSON).stream("auctions", SellerLaps.AUCTION))
                : query.addTo(pipeline, BidLaps.BID);
    }

    private static String text(Nexmark.Question question) {
        return switch (question) {
            case Q0 -> "SELECT auction, bidder, price, ts, extra FROM bids";
            case Q1 -> "SELECT auction, bidder, CAST(0.908 AS DECIMAL(4, 3)) * price AS price, ts, extra FROM bids";
            case Q2 -> "SELECT auction, price FROM bids WHERE auction % 123 = 0";
            case Q5 -> """
                    WITH counts AS (SELECT auction, count(*) AS n, window_end() AS fired FROM bids GROUP BY auction, SlidingWindow('10s', '2s')),
                         most AS (SELECT max(n) AS n, window_end() AS fired FROM counts GROUP BY TumblingWindow('2s'))
                    SELECT c.auction, c.n FROM counts c JOIN most m ON c.n = m.n AND c.fired = m.fired""";
            case Q7 -> """
                    WITH highest AS (SELECT max(price) AS price, window_end() AS fired FROM bids GROUP BY TumblingWindow('10s'))
                    SELECT auction, bidder, b.price, ts, extra FROM bids b JOIN highest h
                    ON b.price = h.price AND b.ts >= h.fired - INTERVAL '10' SECOND AND b.ts < h.fired""";
            case Q8 -> """
                    WITH joined AS (SELECT id, name, window_start() AS window_start, window_end() AS fired FROM people GROUP BY id, name, TumblingWindow('10s')),
                         selling AS (SELECT seller, window_end() AS fired FROM auctions GROUP BY seller, TumblingWindow('10s'))
                    SELECT id, name, window_start FROM joined j JOIN selling s ON j.id = s.seller AND j.fired = s.fired""";
            case Q11 -> """
                    SELECT bidder, count(*) AS n, window_start() AS window_start, window_end() AS window_end
                    FROM bids GROUP BY bidder, SessionWindow('10s')""";
        };
    }
}
