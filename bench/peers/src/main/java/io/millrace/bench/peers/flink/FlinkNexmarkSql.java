package io.millrace.bench.peers.flink;

import io.millrace.bench.contest.Contender;
import io.millrace.bench.contest.Track;
import io.millrace.bench.workload.Nexmark;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryStringData;

/** Nexmark in Flink SQL. */
public final class FlinkNexmarkSql {
    private static final String BID_RESULT = "auction BIGINT, bidder BIGINT, price %s, ts TIMESTAMP(3), extra STRING";

    /** A window's top-N can't keep ties, so q5 and q7 join each window to its maximum. */
    private static final String HOT_AUCTIONS = """
            WITH counts AS (
              SELECT auction, COUNT(*) AS bids, window_start, window_end
              FROM TABLE(HOP(TABLE events, DESCRIPTOR(ts), INTERVAL '2' SECOND, INTERVAL '10' SECOND))
              GROUP BY auction, window_start, window_end)
            SELECT c.auction, c.bids
            FROM counts c
            JOIN (SELECT MAX(bids) AS most, window_start, window_end FROM counts GROUP BY window_start, window_end) m
            ON c.window_start = m.window_start AND c.window_end = m.window_end AND c.bids >= m.most
            """;

    /** With {@code =} the price would be the join's key, and each price would get a list and a timer of its own. */
    private static final String HIGHEST_BIDS = """
            WITH bids AS (SELECT * FROM TABLE(TUMBLE(TABLE events, DESCRIPTOR(ts), INTERVAL '10' SECOND)))
            SELECT b.auction, b.bidder, b.price, b.ts, b.extra
            FROM bids b
            JOIN (SELECT MAX(price) AS highest, window_start, window_end FROM bids GROUP BY window_start, window_end) m
            ON b.window_start = m.window_start AND b.window_end = m.window_end AND b.price >= m.highest
            """;

    private static final String NEW_SELLERS = """
            WITH arrivals AS (SELECT * FROM TABLE(TUMBLE(TABLE events, DESCRIPTOR(ts), INTERVAL '10' SECOND)))
            SELECT p.id, p.name, p.window_start
            FROM (SELECT id, name, window_start, window_end FROM arrivals WHERE is_person) p
            JOIN (SELECT seller, window_start, window_end FROM arrivals WHERE NOT is_person
                  GROUP BY seller, window_start, window_end) a
            ON p.id = a.seller AND p.window_start = a.window_start AND p.window_end = a.window_end
            """;

    private static final String SESSIONS = """
            SELECT bidder, COUNT(*), SESSION_START(ts, INTERVAL '10' SECOND), SESSION_END(ts, INTERVAL '10' SECOND)
            FROM events GROUP BY bidder, SESSION(ts, INTERVAL '10' SECOND)
            """;

    record Query(String select, String resultColumns, ResultsSink.Digest<RowData> digest) {}

    private FlinkNexmarkSql() {}

    public static Contender start(Track track) throws Exception {
        Nexmark.Question question = ((Nexmark) track.workload()).question();
        Query query = query(question);
        String columns = question == Nexmark.Question.Q8 ? NexmarkRows.ARRIVAL_COLUMNS : NexmarkRows.BID_COLUMNS;
        return LocalJob.start(track, env -> {
            StreamTableEnvironment tables = StreamTableEnvironment.create(env);
            // It would be one more operator, to stamp results with a time that the sink never reads.
            tables.getConfig().set("table.exec.sink.rowtime-inserter", "DISABLED");
            tables.executeSql("CREATE TABLE events (" + columns
                    + ", WATERMARK FOR ts AS SOURCE_WATERMARK()) WITH ('connector' = 'feed')");
            tables.executeSql("CREATE TABLE results (" + query.resultColumns() + ") WITH ('connector' = 'feed')");
            tables.createStatementSet()
                    .addInsertSql("INSERT INTO results " + query.select())
                    .attachAsDataStream();
        });
    }

    static Query query(Nexmark.Question question) {
        return switch (question) {
            case Q0 ->
                new Query(
                        "SELECT auction, bidder, price, ts, extra FROM events",
                        BID_RESULT.formatted("BIGINT"),
                        row -> bidDigest(row, row.getLong(2)));
            case Q1 ->
                new Query(
                        "SELECT auction, bidder, 0.908 * price, ts, extra FROM events",
                        BID_RESULT.formatted("DECIMAL(23, 3)"),
                        row -> bidDigest(
                                row,
                                row.getDecimal(2, 23, 3)
                                        .toBigDecimal()
                                        .movePointRight(3)
                                        .longValue()));
            case Q2 ->
                new Query(
                        "SELECT auction, price FROM events WHERE MOD(auction, 123) = 0",
                        "auction BIGINT, price BIGINT",
                        FlinkNexmarkSql::pairDigest);
            case Q5 -> new Query(HOT_AUCTIONS, "auction BIGINT, bids BIGINT", FlinkNexmarkSql::pairDigest);
            case Q7 -> new Query(HIGHEST_BIDS, BID_RESULT.formatted("BIGINT"), row -> bidDigest(row, row.getLong(2)));
            case Q8 ->
                new Query(
                        NEW_SELLERS,
                        "id BIGINT, name STRING, opened TIMESTAMP(3)",
                        row -> Nexmark.digest(row.getLong(0), timeMs(row, 2), length(row, 1)));
            case Q11 ->
                new Query(
                        SESSIONS,
                        "bidder BIGINT, bids BIGINT, opened TIMESTAMP(3), closed TIMESTAMP(3)",
                        row -> Nexmark.digest(row.getLong(0), timeMs(row, 2) + timeMs(row, 3), row.getLong(1)));
        };
    }

    private static long bidDigest(RowData row, long price) {
        return Nexmark.digest(row.getLong(0) + row.getLong(1), timeMs(row, 3), price + length(row, 4));
    }

    private static long pairDigest(RowData row) {
        return Nexmark.digest(row.getLong(0), 0, row.getLong(1));
    }

    private static long timeMs(RowData row, int column) {
        return row.getTimestamp(column, 3).getMillisecond();
    }

    private static int length(RowData row, int column) {
        return ((BinaryStringData) row.getString(column)).getSizeInBytes();
    }
}
