package io.millrace.examples;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.millrace.engine.EventTime;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.engine.RowStream;
import io.millrace.row.DecimalField;
import io.millrace.row.Field;
import io.millrace.row.LongField;
import io.millrace.row.Schema;
import io.millrace.row.TimestampField;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Joins orders to their payments within five minutes, and reports those that got none. */
public final class UnpaidOrders {
    private static final Schema EVENT =
            Schema.builder().timestamp("ts").int64("order").decimal("amount", 2).build();
    private static final TimestampField TS = EVENT.timestampField("ts");
    private static final LongField ORDER = EVENT.longField("order");
    private static final DecimalField AMOUNT = EVENT.decimalField("amount");

    private UnpaidOrders() {}

    public static void main(String[] args) {
        Pipeline pipeline = Pipeline.named("unpaid-orders");
        // A payment feed that falls silent must not hold the reports back.
        EventTime time = EventTime.of("ts").outOfOrderBy(ofSeconds(2)).idleAfter(ofMinutes(1));
        RowStream paired = pipeline.input("orders", EVENT, time)
                .keyBy("order")
                .intervalJoin(pipeline.input("payments", EVENT, time).keyBy("order"), Duration.ZERO, ofMinutes(5))
                .where((order, payment) -> payment.getUnscaled(AMOUNT) >= order.getUnscaled(AMOUNT))
                .keepUnmatched()
                .combine();
        LongField order = paired.schema().longField("order");
        Field paidAt = paired.schema().field("right_ts");
        paired.to(row ->
                System.out.println("order " + row.get(order) + (row.isNull(paidAt) ? " is unpaid" : " is paid")));

        try (Job job = pipeline.start(JobOptions.inline())) {
            Publisher orders = job.publisher("orders");
            Publisher payments = job.publisher("payments");
            send(orders, 0, 1, 25_00);
            send(orders, 10, 2, 80_00);
            send(orders, 20, 3, 12_50);
            send(payments, 40, 1, 25_00);
            send(payments, 60, 2, 8_00); // Too little.
            send(payments, 321, 3, 12_50); // A second too late.
        }
    }

    private static void send(Publisher publisher, long second, long order, long cents) {
        publisher
                .row()
                .set(TS, TimeUnit.SECONDS.toNanos(second))
                .set(ORDER, order)
                .setUnscaled(AMOUNT, cents);
        publisher.publish();
    }
}
