package io.millrace.bench.everyday;

import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Aggregates.firstValue;
import static io.millrace.operators.Aggregates.lastValue;
import static io.millrace.operators.Aggregates.max;
import static io.millrace.operators.Aggregates.min;
import static io.millrace.operators.Aggregates.sum;

import io.millrace.bench.contest.Results;
import io.millrace.bench.own.Language;
import io.millrace.engine.EventTime;
import io.millrace.engine.Pipeline;
import io.millrace.engine.RowStream;
import io.millrace.operators.KeyContext;
import io.millrace.operators.RowEmitter;
import io.millrace.operators.State;
import io.millrace.operators.ValueState;
import io.millrace.operators.Window;
import io.millrace.operators.Windows;
import io.millrace.query.Query;
import io.millrace.row.DecimalField;
import io.millrace.row.DoubleField;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import io.millrace.row.TimestampField;
import java.time.Duration;
import java.util.function.ToDoubleFunction;

/** Each kind in SQL and in the Java API, with a sink that adds up the digests of its results. */
final class Pipelines {
    static final Duration CANDLE = Duration.ofMinutes(1);
    static final Duration CANDLE_DISORDER = Duration.ofMillis(200);
    static final Duration WINDOW = Duration.ofSeconds(10);
    static final Duration SLIDE = Duration.ofSeconds(5);
    static final int SLIDES = 6;
    static final Duration SESSION_GAP = Duration.ofSeconds(1);

    private static final String CANDLES_SQL = """
            SELECT symbol, window_start() AS window_start,
                   first_value(price) AS open, max(price) AS high, min(price) AS low, last_value(price) AS close,
                   sum(size) AS volume, sum(price * size) / sum(size) AS vwap
            FROM trades
            WHERE size > 0
            GROUP BY symbol, TumblingWindow('1m')
            WITH (TIMESTAMP = 'ts', MAXOUTOFORDERNESS = '200ms')""";
    private static final String LAG_SQL = """
            SELECT symbol, price - lag(price) OVER (PARTITION BY symbol ORDER BY ts) AS move
            FROM trades
            WITH (TIMESTAMP = 'ts')""";
    private static final String TOTALS_SQL = """
            SELECT account, symbol, count(*) AS n, sum(size) AS volume, sum(price) AS amount
            FROM trades
            GROUP BY account, symbol""";
    private static final String WINDOWS_SQL = """
            SELECT id, window_start() AS window_start, count(*) AS n, sum(price) AS amount, max(size) AS largest
            FROM trades
            GROUP BY id, TumblingWindow('10s')
            WITH (TIMESTAMP = 'ts')""";

    private static final String SLIDING_SQL = """
            SELECT symbol, window_start() AS window_start, count(*) AS n, sum(size) AS volume, max(price) AS high
            FROM trades
            GROUP BY symbol, SlidingWindow('30s', '5s')
            WITH (TIMESTAMP = 'ts')""";
    private static final String SESSIONS_SQL = """
            SELECT symbol, window_start() AS window_start, count(*) AS n, sum(size) AS volume, max(price) AS high
            FROM trades
            GROUP BY symbol, SessionWindow('1s')
            WITH (TIMESTAMP = 'ts')""";

    private static final Schema VALUED = Schema.builder()
            .string("symbol")
            .decimal("price", Trades.PRICE_SCALE)
            .int64("size")
            .decimal("notional", Trades.PRICE_SCALE)
            .build();
    private static final StringField VALUED_SYMBOL = VALUED.stringField("symbol");
    private static final DecimalField VALUED_PRICE = VALUED.decimalField("price");
    private static final LongField VALUED_SIZE = VALUED.longField("size");
    private static final DecimalField VALUED_NOTIONAL = VALUED.decimalField("notional");

    private static final Schema LAST =
            Schema.builder().decimal("price", Trades.PRICE_SCALE).build();
    private static final DecimalField LAST_PRICE = LAST.decimalField("price");
    private static final State<ValueState> LAST_TRADE = State.value("last", LAST);

    private static final Schema MOVED = Schema.builder()
            .string("symbol")
            .decimal("move", Trades.PRICE_SCALE)
            .build();
    private static final StringField MOVED_SYMBOL = MOVED.stringField("symbol");
    private static final DecimalField MOVED_BY = MOVED.decimalField("move");

    private static final int LONGEST_KEY_BYTES = 36;

    private final Pipeline pipeline = Pipeline.named("everyday");
    private final boolean isSql;
    private final Results results;

    private Pipelines(Language language, Results results) {
        this.isSql = language == Language.SQL;
        this.results = results;
    }

    static Pipeline of(Case of, Results results) {
        Pipelines made = new Pipelines(of.language(), results);
        return switch (of.kind()) {
            case CANDLES -> made.candles();
            case LAG -> made.lag();
            case TOTALS -> made.totals();
            case WINDOWS -> made.windows();
            case SLIDING -> made.bySymbol(SLIDING_SQL, Windows.sliding(SLIDE.multipliedBy(SLIDES), SLIDE));
            case SESSIONS -> made.bySymbol(SESSIONS_SQL, Windows.session(SESSION_GAP));
            case LOOKBACKS -> PaymentPipelines.of(of.language(), false, results);
            case LOOKBACKS_DISTINCT -> PaymentPipelines.of(of.language(), true, results);
            case AS_OF -> JoinPipelines.asOf(of.language(), results);
            case INTERVAL -> JoinPipelines.interval(of.language(), results);
        };
    }

    private Pipeline candles() {
        RowStream candles = isSql
                ? Query.parse(CANDLES_SQL).addTo(pipeline, TradePublisher.TRADE)
                : pipeline.input(
                                TradePublisher.NAME,
                                TradePublisher.TRADE,
                                EventTime.of("ts").outOfOrderBy(CANDLE_DISORDER))
                        .filter(trade -> trade.get(TradePublisher.SIZE) > 0)
                        .map(VALUED, Pipelines::withNotional)
                        .keyBy("symbol")
                        .window(Windows.tumbling(CANDLE))
                        .aggregate(
                                firstValue("price").as("open"),
                                max("price").as("high"),
                                min("price").as("low"),
                                lastValue("price").as("close"),
                                sum("size").as("volume"),
                                sum("notional").as("notional"));
        Schema schema = candles.schema();
        StringField symbol = schema.stringField("symbol");
        TimestampField start = schema.timestampField("window_start");
        DecimalField open = schema.decimalField("open");
        DecimalField high = schema.decimalField("high");
        DecimalField low = schema.decimalField("low");
        DecimalField close = schema.decimalField("close");
        LongField volume = schema.longField("volume");
        ToDoubleFunction<Row> vwap = vwap(schema, volume);
        byte[] text = new byte[LONGEST_KEY_BYTES];
        candles.to(row -> results.add(Digests.candle(
                Digests.hash(text, row.getUtf8(symbol, text, 0)),
                row.get(start),
                Digests.prices(
                        row.getUnscaled(open), row.getUnscaled(high), row.getUnscaled(low), row.getUnscaled(close)),
                row.get(volume),
                vwap.applyAsDouble(row))));
        return pipeline;
    }

    private static Row withNotional(Row trade, RowWriter out) {
        long price = trade.getUnscaled(TradePublisher.PRICE);
        long size = trade.get(TradePublisher.SIZE);
        return out.setFrom(VALUED_SYMBOL, trade, TradePublisher.SYMBOL)
                .setUnscaled(VALUED_PRICE, price)
                .set(VALUED_SIZE, size)
                .setUnscaled(VALUED_NOTIONAL, price * size);
    }

    /** SQL divides in the query, and Java in its sink. */
    private ToDoubleFunction<Row> vwap(Schema candle, LongField volume) {
        if (isSql) {
            DoubleField vwap = candle.doubleField("vwap");
            return row -> row.get(vwap);
        }
        DecimalField notional = candle.decimalField("notional");
        return row -> (double) row.getUnscaled(notional) / (row.get(volume) * Trades.UNSCALED_ONE);
    }

    private Pipeline lag() {
        RowStream moves = isSql
                ? Query.parse(LAG_SQL).addTo(pipeline, TradePublisher.TRADE)
                : pipeline.input(TradePublisher.NAME, TradePublisher.TRADE, EventTime.of("ts"))
                        .keyBy("symbol")
                        .process(MOVED, Pipelines::move, LAST_TRADE);
        StringField symbol = moves.schema().stringField("symbol");
        DecimalField move = moves.schema().decimalField("move");
        moves.to(row -> results.add(
                Digests.move(row.byteLength(symbol), row.isNull(move) ? Digests.NO_MOVE : row.getUnscaled(move))));
        return pipeline;
    }

    private static void move(Row trade, KeyContext symbol, RowEmitter out) {
        ValueState state = symbol.state(LAST_TRADE);
        Row last = state.get();
        long price = trade.getUnscaled(TradePublisher.PRICE);
        RowWriter moved = out.add().setFrom(MOVED_SYMBOL, trade, TradePublisher.SYMBOL);
        if (last != null) {
            moved.setUnscaled(MOVED_BY, price - last.getUnscaled(LAST_PRICE));
        }
        state.edit().setUnscaled(LAST_PRICE, price);
    }

    private Pipeline totals() {
        RowStream totals = isSql
                ? Query.parse(TOTALS_SQL).addTo(pipeline, TradePublisher.FILL)
                : pipeline.input(TradePublisher.NAME, TradePublisher.FILL)
                        .keyBy("account", "symbol")
                        .aggregate(
                                count().as("n"),
                                sum("size").as("volume"),
                                sum("price").as("amount"));
        Schema schema = totals.schema();
        StringField account = schema.stringField("account");
        StringField symbol = schema.stringField("symbol");
        LongField count = schema.longField("n");
        LongField volume = schema.longField("volume");
        DecimalField amount = schema.decimalField("amount");
        totals.to(row -> results.add(Digests.totals(
                row.byteLength(account),
                row.byteLength(symbol),
                row.get(count),
                row.get(volume),
                row.getUnscaled(amount))));
        return pipeline;
    }

    private Pipeline windows() {
        RowStream groups = isSql
                ? Query.parse(WINDOWS_SQL).addTo(pipeline, TradePublisher.ORDER)
                : pipeline.input(TradePublisher.NAME, TradePublisher.ORDER, EventTime.of("ts"))
                        .keyBy("id")
                        .window(Windows.tumbling(WINDOW))
                        .aggregate(
                                count().as("n"),
                                sum("price").as("amount"),
                                max("size").as("largest"));
        Schema schema = groups.schema();
        LongField id = schema.longField("id");
        TimestampField start = schema.timestampField("window_start");
        LongField count = schema.longField("n");
        DecimalField amount = schema.decimalField("amount");
        LongField largest = schema.longField("largest");
        groups.to(row -> results.add(Digests.window(
                row.get(id), row.get(start), row.get(count), row.getUnscaled(amount), row.get(largest))));
        return pipeline;
    }

    private Pipeline bySymbol(String sql, Window windows) {
        RowStream groups = isSql
                ? Query.parse(sql).addTo(pipeline, TradePublisher.TRADE)
                : pipeline.input(TradePublisher.NAME, TradePublisher.TRADE, EventTime.of("ts"))
                        .keyBy("symbol")
                        .window(windows)
                        .aggregate(
                                count().as("n"),
                                sum("size").as("volume"),
                                max("price").as("high"));
        Schema schema = groups.schema();
        StringField symbol = schema.stringField("symbol");
        TimestampField start = schema.timestampField("window_start");
        LongField count = schema.longField("n");
        LongField volume = schema.longField("volume");
        DecimalField high = schema.decimalField("high");
        groups.to(row -> results.add(Digests.window(
                row.byteLength(symbol), row.get(start), row.get(count), row.get(volume), row.getUnscaled(high))));
        return pipeline;
    }
}
