package io.millrace.examples;

import static io.millrace.operators.Aggregates.max;
import static io.millrace.operators.Aggregates.sum;
import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;

import io.millrace.engine.EventTime;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.row.DecimalField;
import io.millrace.row.LongField;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import io.millrace.row.TimestampField;

/** Each minute's high and volume for each symbol, computed on a thread of the job's own. */
public final class Candles {
    private Candles() {}

    public static void main(String[] args) {
        Schema trade = Schema.builder()
                .timestamp("ts")
                .string("symbol")
                .decimal("price", 4)
                .int64("size")
                .build();
        TimestampField ts = trade.timestampField("ts"); // Typed handles, resolved once.
        StringField symbol = trade.stringField("symbol");
        DecimalField price = trade.decimalField("price");
        LongField size = trade.longField("size");

        Pipeline pipeline = Pipeline.named("candles");
        pipeline.input("trades", trade, EventTime.of("ts").outOfOrderBy(ofMillis(200)))
                .filter(row -> row.get(size) > 0)
                .keyBy("symbol")
                .window(tumbling(ofMinutes(1)))
                .aggregate(max("price").as("high"), sum("size").as("volume"))
                .to(candle -> System.out.println(candle));

        try (Job job = pipeline.start(JobOptions.staged())) {
            Publisher trades = job.publisher("trades");
            for (long second = 0; second < 120; second++) {
                trades.row()
                        .set(ts, second * 1_000_000_000L)
                        .set(symbol, "ACME")
                        .setUnscaled(price, 101_2500 + second)
                        .set(size, 100);
                trades.publish();
            }
        } // Closing fires the windows that are still open.
    }
}
