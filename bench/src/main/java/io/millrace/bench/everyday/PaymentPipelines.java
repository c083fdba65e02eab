package io.millrace.bench.everyday;

import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Aggregates.countDistinct;
import static io.millrace.operators.Aggregates.max;
import static io.millrace.operators.Aggregates.sum;

import io.millrace.bench.contest.Results;
import io.millrace.bench.own.Language;
import io.millrace.bench.workload.Fraud;
import io.millrace.engine.EventTime;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.engine.RowStream;
import io.millrace.query.Query;
import io.millrace.row.DecimalField;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import io.millrace.row.TimestampField;
import java.util.function.ToLongFunction;

/** Three look-backs by card, in SQL and in the Java API, and how their payments are published. */
final class PaymentPipelines {
    static final String INPUT = "payments";

    private static final Schema PAYMENT = Schema.builder()
            .timestamp("ts")
            .string("card")
            .string("country")
            .decimal("amount", Trades.PRICE_SCALE)
            .build();
    private static final TimestampField TS = PAYMENT.timestampField("ts");
    private static final StringField CARD = PAYMENT.stringField("card");
    private static final StringField COUNTRY = PAYMENT.stringField("country");
    private static final DecimalField AMOUNT = PAYMENT.decimalField("amount");

    private static final String SQL = """
            SELECT card, count(*) OVER (w RANGE INTERVAL '5' MINUTE PRECEDING) AS n,
                   sum(amount) OVER (w RANGE INTERVAL '1' HOUR PRECEDING) AS spent,
                   %s OVER (w RANGE INTERVAL '1' DAY PRECEDING) AS daily
            FROM payments
            WINDOW w AS (PARTITION BY card ORDER BY ts)
            WITH (TIMESTAMP = 'ts')""";

    private PaymentPipelines() {}

    static Pipeline of(Language language, boolean countsCountries, Results results) {
        Pipeline pipeline = Pipeline.named("everyday");
        RowStream answers = language == Language.SQL
                ? Query.parse(SQL.formatted(countsCountries ? "count(DISTINCT country)" : "max(amount)"))
                        .addTo(pipeline, PAYMENT)
                : pipeline.input(INPUT, PAYMENT, EventTime.of("ts"))
                        .keyBy("card")
                        .lookBack()
                        .aggregate(
                                count().over(Fraud.COUNT_SPAN).as("n"),
                                sum("amount").over(Fraud.SUM_SPAN).as("spent"),
                                (countsCountries ? countDistinct("country") : max("amount"))
                                        .over(Fraud.MAX_SPAN)
                                        .as("daily"));
        Schema schema = answers.schema();
        StringField card = schema.stringField("card");
        LongField count = schema.longField("n");
        DecimalField spent = schema.decimalField("spent");
        ToLongFunction<Row> daily = daily(schema, countsCountries);
        answers.to(row -> results.add(Digests.lookBacks(
                row.byteLength(card), row.get(count), row.getUnscaled(spent), daily.applyAsLong(row))));
        return pipeline;
    }

    static void publish(Publisher to, Trades payments, long lap) {
        long startNs = payments.startNs(lap);
        String[] cards = payments.cards(lap);
        for (int i = 0; i < cards.length; i++) {
            onPayment(to, startNs + payments.offsetsNs[i], cards[i], payments.countries[i], payments.prices[i]);
        }
    }

    private static void onPayment(Publisher to, long timeNs, String card, String country, long amount) {
        to.row().set(TS, timeNs).set(CARD, card).set(COUNTRY, country).setUnscaled(AMOUNT, amount);
        to.publish();
    }

    private static ToLongFunction<Row> daily(Schema answer, boolean countsCountries) {
        if (countsCountries) {
            LongField countries = answer.longField("daily");
            return row -> row.get(countries);
        }
        DecimalField largest = answer.decimalField("daily");
        return row -> row.getUnscaled(largest);
    }
}
