package io.millrace.bench.own;

import io.millrace.bench.contest.Results;
import io.millrace.bench.contest.Track;
import io.millrace.bench.workload.TradesAndQuotes;
import io.millrace.engine.EventTime;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.engine.RowStream;
import io.millrace.query.Inputs;
import io.millrace.query.Query;
import io.millrace.row.LongField;
import io.millrace.row.Schema;
import io.millrace.row.TimestampField;

/** {@link TradesAndQuotes} as a job. */
final class AsOfLaps extends JobLaps {
    private static final Schema TICK =
            Schema.builder().timestamp("ts").int64("symbol").int64("price").build();
    private static final TimestampField TS = TICK.timestampField("ts");
    private static final LongField SYMBOL = TICK.longField("symbol");
    private static final LongField PRICE = TICK.longField("price");

    private static final Schema PAIR =
            Schema.builder().int64("symbol").int64("price").int64("bid").build();
    private static final LongField PAIR_SYMBOL = PAIR.longField("symbol");
    private static final LongField PAIR_PRICE = PAIR.longField("price");
    private static final LongField PAIR_BID = PAIR.longField("bid");

    private static final String SQL = """
            SELECT t.symbol, t.price, q.price AS bid
            FROM trades t ASOF JOIN quotes q ON t.symbol = q.symbol AND t.ts >= q.ts WITH (TIMESTAMP = 'ts')
            """;

    private final TradesAndQuotes events;
    private final Publisher trades = job().publisher("trades");
    private final Publisher quotes = job().publisher("quotes");

    AsOfLaps(Language language, RunMode way, Track track) {
        super(pipeline(language, track.results()), way, track);
        events = (TradesAndQuotes) track.workload();
    }

    @Override
    protected void send(long lap) {
        for (int i = 0; i < events.symbols.length; i++) {
            Publisher publisher = events.isTrade[i] ? trades : quotes;
            publisher
                    .row()
                    .set(TS, lap * TradesAndQuotes.LAP_NS + i * TradesAndQuotes.STEP_NS)
                    .set(SYMBOL, events.symbols[i])
                    .set(PRICE, events.prices[i]);
            publisher.publish();
        }
    }

    private static Pipeline pipeline(Language language, Results results) {
        Pipeline pipeline = Pipeline.named("as-of");
        RowStream pairs = language == Language.SQL
                ? Query.parse(SQL).addTo(pipeline, Inputs.none().stream("trades", TICK).stream("quotes", TICK))
                : pipeline.input("trades", TICK, EventTime.of("ts"))
                        .keyBy("symbol")
                        .asOfJoin(pipeline.input("quotes", TICK, EventTime.of("ts"))
                                .keyBy("symbol"))
                        .combine(
                                PAIR,
                                (trade, quote, out) -> out.set(PAIR_SYMBOL, trade.get(SYMBOL))
                                        .set(PAIR_PRICE, trade.get(PRICE))
                                        .set(PAIR_BID, quote.get(PRICE)));
        pairs.to(row ->
                results.add(TradesAndQuotes.digest(row.get(PAIR_SYMBOL), row.get(PAIR_PRICE), row.get(PAIR_BID))));
        return pipeline;
    }
}
