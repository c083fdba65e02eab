package io.millrace.bench.everyday;

import io.millrace.engine.Job;
import io.millrace.engine.Publisher;
import io.millrace.row.DecimalField;
import io.millrace.row.LongField;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import io.millrace.row.TimestampField;
import java.util.function.LongConsumer;

/** The rows that the pipelines take, and how a lap of them is published: as the README does it, with text as Strings. */
final class TradePublisher {
    static final String NAME = "trades";

    static final Schema TRADE = Schema.builder()
            .timestamp("ts")
            .string("symbol")
            .decimal("price", Trades.PRICE_SCALE)
            .int64("size")
            .build();
    static final TimestampField TS = TRADE.timestampField("ts");
    static final StringField SYMBOL = TRADE.stringField("symbol");
    static final DecimalField PRICE = TRADE.decimalField("price");
    static final LongField SIZE = TRADE.longField("size");

    static final Schema FILL = Schema.builder()
            .timestamp("ts")
            .string("account")
            .string("symbol")
            .decimal("price", Trades.PRICE_SCALE)
            .int64("size")
            .build();
    private static final TimestampField FILL_TS = FILL.timestampField("ts");
    private static final StringField FILL_ACCOUNT = FILL.stringField("account");
    private static final StringField FILL_SYMBOL = FILL.stringField("symbol");
    private static final DecimalField FILL_PRICE = FILL.decimalField("price");
    private static final LongField FILL_SIZE = FILL.longField("size");

    static final Schema ORDER = Schema.builder()
            .timestamp("ts")
            .int64("id")
            .decimal("price", Trades.PRICE_SCALE)
            .int64("size")
            .build();
    private static final TimestampField ORDER_TS = ORDER.timestampField("ts");
    private static final LongField ORDER_ID = ORDER.longField("id");
    private static final DecimalField ORDER_PRICE = ORDER.decimalField("price");
    private static final LongField ORDER_SIZE = ORDER.longField("size");

    private TradePublisher() {}

    /** Takes the job's publishers, and gives what publishes a lap through them. */
    static LongConsumer lapsInto(Job job, Kind kind, Trades trades) {
        if (kind.isOverPayments()) {
            Publisher payments = job.publisher(PaymentPipelines.INPUT);
            return lap -> PaymentPipelines.publish(payments, trades, lap);
        }
        Publisher to = job.publisher(NAME);
        if (kind.isJoin()) {
            Publisher quotes = job.publisher(JoinPipelines.QUOTES);
            return lap -> JoinPipelines.publish(to, quotes, trades, lap);
        }
        return lap -> publish(kind, to, trades, lap);
    }

    private static void publish(Kind kind, Publisher to, Trades trades, long lap) {
        long startNs = trades.startNs(lap);
        for (int i = 0; i < trades.rows(); i++) {
            long timeNs = startNs + trades.offsetsNs[i];
            if (kind == Kind.TOTALS) {
                onFill(to, timeNs, trades.accounts[i], trades.symbols[i], trades.prices[i], trades.sizes[i]);
            } else if (kind == Kind.WINDOWS) {
                onOrder(to, timeNs, trades.ids[i], trades.prices[i], trades.sizes[i]);
            } else {
                onTrade(to, timeNs, trades.symbols[i], trades.prices[i], trades.sizes[i]);
            }
        }
    }

    static void onTrade(Publisher to, long timeNs, String symbol, long price, long size) {
        to.row().set(TS, timeNs).set(SYMBOL, symbol).setUnscaled(PRICE, price).set(SIZE, size);
        to.publish();
    }

    private static void onFill(Publisher to, long timeNs, String account, String symbol, long price, long size) {
        to.row()
                .set(FILL_TS, timeNs)
                .set(FILL_ACCOUNT, account)
                .set(FILL_SYMBOL, symbol)
                .setUnscaled(FILL_PRICE, price)
                .set(FILL_SIZE, size);
        to.publish();
    }

    private static void onOrder(Publisher to, long timeNs, long id, long price, long size) {
        to.row()
                .set(ORDER_TS, timeNs)
                .set(ORDER_ID, id)
                .setUnscaled(ORDER_PRICE, price)
                .set(ORDER_SIZE, size);
        to.publish();
    }
}
