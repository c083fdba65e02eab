package io.millrace.examples;

import io.millrace.engine.EventTime;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.row.DecimalField;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import io.millrace.row.TimestampField;
import java.util.concurrent.TimeUnit;

/** Measures each trade against the middle of the quote that stood at its time, however the two feeds interleave. */
public final class PrevailingQuote {
    private static final Schema PRICE = Schema.builder()
            .timestamp("ts")
            .string("symbol")
            .decimal("price", 4)
            .build();
    private static final TimestampField TS = PRICE.timestampField("ts");
    private static final StringField SYMBOL = PRICE.stringField("symbol");
    private static final DecimalField VALUE = PRICE.decimalField("price");

    private static final Schema SLIP =
            Schema.builder().string("symbol").decimal("above_mid", 4).build();
    private static final StringField SLIP_SYMBOL = SLIP.stringField("symbol");
    private static final DecimalField ABOVE_MID = SLIP.decimalField("above_mid");

    private PrevailingQuote() {}

    public static void main(String[] args) {
        Pipeline pipeline = Pipeline.named("prevailing-quote");
        pipeline.input("trades", PRICE, EventTime.of("ts"))
                .keyBy("symbol")
                .asOfJoin(pipeline.input("mids", PRICE, EventTime.of("ts")).keyBy("symbol"))
                .combine(
                        SLIP,
                        (trade, mid, out) -> out.setFrom(SLIP_SYMBOL, trade, SYMBOL)
                                .setUnscaled(ABOVE_MID, trade.getUnscaled(VALUE) - mid.getUnscaled(VALUE)))
                .to(System.out::println);

        try (Job job = pipeline.start(JobOptions.staged())) {
            Publisher trades = job.publisher("trades");
            Publisher mids = job.publisher("mids");
            send(mids, 1, 100_0000);
            send(mids, 5, 101_0000);
            send(trades, 3, 100_0200); // It comes after the second quote, and is still measured against the first.
            send(trades, 7, 100_9900);
        }
    }

    private static void send(Publisher publisher, long millisecond, long unscaledPrice) {
        publisher
                .row()
                .set(TS, TimeUnit.MILLISECONDS.toNanos(millisecond))
                .set(SYMBOL, "ACME")
                .setUnscaled(VALUE, unscaledPrice);
        publisher.publish();
    }
}
