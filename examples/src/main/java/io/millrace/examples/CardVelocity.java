package io.millrace.examples;

import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Aggregates.countDistinct;
import static io.millrace.operators.Aggregates.sum;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;

import io.millrace.engine.EventTime;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.engine.RowStream;
import io.millrace.engine.Verdict;
import io.millrace.row.DecimalField;
import io.millrace.row.LongField;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import io.millrace.row.TimestampField;
import java.util.concurrent.TimeUnit;

/** Checks each card payment against velocity rules over three spans, on the caller's thread. */
public final class CardVelocity {
    private static final Schema PAYMENT = Schema.builder()
            .timestamp("ts")
            .string("card")
            .string("country")
            .decimal("amount", 2)
            .build();
    private static final TimestampField TS = PAYMENT.timestampField("ts");
    private static final StringField CARD = PAYMENT.stringField("card");
    private static final StringField COUNTRY = PAYMENT.stringField("country");
    private static final DecimalField AMOUNT = PAYMENT.decimalField("amount");

    private static final Schema ALERT = Schema.builder().string("rule").build();
    private static final StringField RULE = ALERT.stringField("rule");

    private CardVelocity() {}

    public static void main(String[] args) {
        Pipeline pipeline = Pipeline.named("card-velocity");
        pipeline.input("payments", PAYMENT, EventTime.of("ts"))
                .through(CardVelocity::rules)
                .reply();

        try (Job job = pipeline.start(JobOptions.inline())) {
            Publisher payments = job.publisher("payments");
            RowWriter alert = ALERT.newRow();
            check(payments, alert, 0, "A", "FR", 20_00);
            check(payments, alert, 20, "A", "FR", 1_00);
            check(payments, alert, 30, "B", "US", 3000_00);
            check(payments, alert, 60, "A", "FR", 1_00);
            check(payments, alert, 900, "A", "BR", 45_00);
            check(payments, alert, 1800, "A", "JP", 45_00);
            check(payments, alert, 80_000, "B", "US", 2500_00);
            check(payments, alert, 90_000, "B", "US", 10_00);
        }
    }

    private static RowStream rules(RowStream payments) {
        RowStream recent = payments.keyBy("card")
                .lookBack()
                .aggregate(
                        count().over(ofMinutes(1)).as("payments"),
                        countDistinct("country").over(ofHours(1)).as("countries"),
                        sum("amount").over(ofHours(24)).as("spent"));
        LongField inAMinute = recent.schema().longField("payments");
        LongField countries = recent.schema().longField("countries");
        DecimalField spent = recent.schema().decimalField("spent");
        return recent.map(ALERT, (row, alert) -> {
            if (row.get(inAMinute) >= 3) {
                return alert.set(RULE, "3 payments in a minute");
            }
            if (row.get(countries) >= 3) {
                return alert.set(RULE, "3 countries in an hour");
            }
            return row.getUnscaled(spent) > 5000_00 ? alert.set(RULE, "over 5,000 in a day") : null;
        });
    }

    private static void check(
            Publisher payments, RowWriter alert, long second, String card, String country, long cents) {
        payments.row()
                .set(TS, TimeUnit.SECONDS.toNanos(second))
                .set(CARD, card)
                .set(COUNTRY, country)
                .setUnscaled(AMOUNT, cents);
        if (payments.check(alert) == Verdict.ANSWERED) {
            System.out.println("card " + card + " at " + second + " s: " + alert.get(RULE));
        }
    }
}
