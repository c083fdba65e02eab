package io.millrace.bench.everyday;

import io.millrace.bench.contest.Results;
import io.millrace.bench.own.Language;
import io.millrace.engine.EventTime;
import io.millrace.engine.KeyedStream;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.engine.RowStream;
import io.millrace.query.Inputs;
import io.millrace.query.Query;
import io.millrace.row.DecimalField;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import io.millrace.row.TimestampField;
import java.time.Duration;
import java.util.function.BiFunction;

/** Joins of trades to quotes by symbol, in SQL and in the Java API, and how their rows are published. */
final class JoinPipelines {
    static final String QUOTES = "quotes";
    static final Duration WITHIN = Duration.ofSeconds(1);

    private static final Schema QUOTE = Schema.builder()
            .timestamp("ts")
            .string("symbol")
            .decimal("bid", Trades.PRICE_SCALE)
            .int64("bid_size")
            .build();
    private static final TimestampField QUOTE_TS = QUOTE.timestampField("ts");
    private static final StringField QUOTE_SYMBOL = QUOTE.stringField("symbol");
    private static final DecimalField QUOTE_BID = QUOTE.decimalField("bid");
    private static final LongField QUOTE_SIZE = QUOTE.longField("bid_size");

    private static final Schema PAIR = Schema.builder()
            .timestamp("ts")
            .string("symbol")
            .decimal("price", Trades.PRICE_SCALE)
            .decimal("bid", Trades.PRICE_SCALE)
            .build();
    private static final TimestampField PAIR_TS = PAIR.timestampField("ts");
    private static final StringField PAIR_SYMBOL = PAIR.stringField("symbol");
    private static final DecimalField PAIR_PRICE = PAIR.decimalField("price");
    private static final DecimalField PAIR_BID = PAIR.decimalField("bid");

    private static final String AS_OF_SQL = """
            SELECT t.ts, t.symbol, price, bid
            FROM trades t ASOF JOIN quotes q ON t.symbol = q.symbol AND t.ts >= q.ts
            WITH (TIMESTAMP = 'ts')""";
    private static final String INTERVAL_SQL = """
            SELECT t.ts, t.symbol, price, bid
            FROM trades t JOIN quotes q
              ON t.symbol = q.symbol AND q.ts BETWEEN t.ts - INTERVAL '1' SECOND AND t.ts + INTERVAL '1' SECOND
            WITH (TIMESTAMP = 'ts')""";

    private JoinPipelines() {}

    static Pipeline asOf(Language language, Results results) {
        return joined(
                language,
                AS_OF_SQL,
                (trades, quotes) -> trades.asOfJoin(quotes).combine(PAIR, JoinPipelines::pair),
                results);
    }

    static Pipeline interval(Language language, Results results) {
        return joined(
                language,
                INTERVAL_SQL,
                (trades, quotes) ->
                        trades.intervalJoin(quotes, WITHIN.negated(), WITHIN).combine(PAIR, JoinPipelines::pair),
                results);
    }

    static void publish(Publisher trades, Publisher quotes, Trades rows, long lap) {
        long startNs = rows.startNs(lap);
        for (int i = 0; i < rows.rows(); i++) {
            long timeNs = startNs + rows.offsetsNs[i];
            if (rows.isQuote[i]) {
                onQuote(quotes, timeNs, rows.symbols[i], rows.prices[i], rows.sizes[i]);
            } else {
                TradePublisher.onTrade(trades, timeNs, rows.symbols[i], rows.prices[i], rows.sizes[i]);
            }
        }
    }

    private static void onQuote(Publisher to, long timeNs, String symbol, long bid, long size) {
        to.row()
                .set(QUOTE_TS, timeNs)
                .set(QUOTE_SYMBOL, symbol)
                .setUnscaled(QUOTE_BID, bid)
                .set(QUOTE_SIZE, size);
        to.publish();
    }

    private static Pipeline joined(
            Language language, String sql, BiFunction<KeyedStream, KeyedStream, RowStream> join, Results results) {
        Pipeline pipeline = Pipeline.named("everyday");
        RowStream pairs = language == Language.SQL
                ? Query.parse(sql)
                        .addTo(
                                pipeline,
                                Inputs.none().stream(TradePublisher.NAME, TradePublisher.TRADE).stream(QUOTES, QUOTE))
                : join.apply(
                        pipeline.input(TradePublisher.NAME, TradePublisher.TRADE, EventTime.of("ts"))
                                .keyBy("symbol"),
                        pipeline.input(QUOTES, QUOTE, EventTime.of("ts")).keyBy("symbol"));
        Schema schema = pairs.schema();
        TimestampField time = schema.timestampField("ts");
        StringField symbol = schema.stringField("symbol");
        DecimalField price = schema.decimalField("price");
        DecimalField bid = schema.decimalField("bid");
        pairs.to(row -> results.add(
                Digests.pair(row.byteLength(symbol), row.get(time), row.getUnscaled(price), row.getUnscaled(bid))));
        return pipeline;
    }

    private static Row pair(Row trade, Row quote, RowWriter out) {
        return out.set(PAIR_TS, trade.get(TradePublisher.TS))
                .setFrom(PAIR_SYMBOL, trade, TradePublisher.SYMBOL)
                .setUnscaled(PAIR_PRICE, trade.getUnscaled(TradePublisher.PRICE))
                .setUnscaled(PAIR_BID, quote.getUnscaled(QUOTE_BID));
    }
}
