package io.millrace.examples;

import static io.millrace.operators.Aggregates.count;

import io.millrace.engine.EventTime;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.engine.RowStream;
import io.millrace.engine.Verdict;
import io.millrace.operators.MatchValues;
import io.millrace.operators.RowPattern;
import io.millrace.row.DecimalField;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import io.millrace.row.TimestampField;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Declines a large payment that follows three or more small ones within ten minutes, on the caller's thread. */
public final class CardTesting {
    private static final Schema PAYMENT =
            Schema.builder().timestamp("ts").string("card").decimal("amount", 2).build();
    private static final TimestampField TS = PAYMENT.timestampField("ts");
    private static final StringField CARD = PAYMENT.stringField("card");
    private static final DecimalField AMOUNT = PAYMENT.decimalField("amount");

    private CardTesting() {}

    public static void main(String[] args) {
        RowPattern cardTesting = RowPattern.of("small{3,} large")
                .define("small", row -> row.getUnscaled(AMOUNT) < 2_00)
                .define("large", row -> row.getUnscaled(AMOUNT) > 500_00)
                .within(Duration.ofMinutes(10))
                .measures(MatchValues.of("small", count()).as("tries"));
        Pipeline pipeline = Pipeline.named("card-testing");
        RowStream alerts = pipeline.input("payments", PAYMENT, EventTime.of("ts"))
                .keyBy("card")
                .match(cardTesting);
        alerts.reply();

        try (Job job = pipeline.start(JobOptions.inline())) {
            Publisher payments = job.publisher("payments");
            RowWriter alert = alerts.schema().newRow();
            check(payments, alert, 0, "A", 99);
            check(payments, alert, 10, "B", 1_50);
            check(payments, alert, 15, "A", 1_00);
            check(payments, alert, 30, "A", 50);
            check(payments, alert, 40, "B", 880_00);
            check(payments, alert, 65, "A", 1_25);
            check(payments, alert, 110, "A", 1249_00);
        }
    }

    private static void check(Publisher payments, RowWriter alert, long second, String card, long cents) {
        payments.row().set(TS, TimeUnit.SECONDS.toNanos(second)).set(CARD, card).setUnscaled(AMOUNT, cents);
        if (payments.check(alert) == Verdict.ANSWERED) {
            System.out.println("card " + card + " at " + second + " s: declined after "
                    + alert.get(alert.schema().longField("tries")) + " small payments");
        }
    }
}
