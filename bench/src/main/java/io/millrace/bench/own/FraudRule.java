package io.millrace.bench.own;

import io.millrace.bench.workload.Fraud;
import io.millrace.engine.EventTime;
import io.millrace.engine.Job;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.engine.RowStream;
import io.millrace.engine.Verdict;
import io.millrace.operators.Aggregates;
import io.millrace.query.Query;
import io.millrace.row.LongField;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import io.millrace.row.TimestampField;
import java.time.Duration;

/** {@link Fraud} as a pipeline that replies, and one thread's calls to it. */
public final class FraudRule {
    private static final Schema PAYMENT =
            Schema.builder().timestamp("ts").string("card").int64("cents").build();
    private static final TimestampField TS = PAYMENT.timestampField("ts");
    private static final StringField CARD = PAYMENT.stringField("card");
    private static final LongField CENTS = PAYMENT.longField("cents");

    private static final Schema ANSWER = Schema.builder()
            .timestamp("ts")
            .string("card")
            .int64("cents")
            .int64("n")
            .int64("spent")
            .int64("largest")
            .build();
    private static final LongField COUNT = ANSWER.longField("n");
    private static final LongField SUM = ANSWER.longField("spent");
    private static final LongField MAX = ANSWER.longField("largest");

    private static final String SQL = """
            SELECT *, count(*) OVER (w RANGE INTERVAL '5' MINUTE PRECEDING) AS n,
                   sum(cents) OVER (w RANGE INTERVAL '1' HOUR PRECEDING) AS spent,
                   max(cents) OVER (w RANGE INTERVAL '1' DAY PRECEDING) AS largest
            FROM payments WINDOW w AS (PARTITION BY card ORDER BY ts)
            """;

    private final Publisher publisher;
    private final RowWriter answer = ANSWER.newRow();

    public FraudRule(Job job) {
        publisher = job.publisher("payments");
    }

    public static Pipeline pipeline(Language language) {
        return pipeline(language, Duration.ofMinutes(1));
    }

    public static Pipeline pipeline(Language language, Duration lateness) {
        return pipeline(language, lateness, PAYMENT);
    }

    static Pipeline pipeline(Language language, Duration lateness, Schema payment) {
        Pipeline pipeline = Pipeline.named("fraud");
        RowStream answers = language == Language.SQL
                ? Query.parse(SQL + "WITH (TIMESTAMP = 'ts', ALLOWEDLATENESS = '" + lateness.toSeconds() + "s')")
                        .addTo(pipeline, payment)
                : pipeline.input("payments", payment, EventTime.of("ts"))
                        .keyBy("card")
                        .lookBack()
                        .allowedLateness(lateness)
                        .aggregate(
                                Aggregates.count().over(Fraud.COUNT_SPAN).as("n"),
                                Aggregates.sum("cents").over(Fraud.SUM_SPAN).as("spent"),
                                Aggregates.max("cents").over(Fraud.MAX_SPAN).as("largest"));
        answers.reply();
        return pipeline;
    }

    /** Returns the digest of the answer. It throws for a payment that has none. */
    public long check(long timeNs, String card, long cents) {
        publisher.row().set(TS, timeNs).set(CARD, card).set(CENTS, cents);
        Verdict verdict = publisher.check(answer);
        if (verdict != Verdict.ANSWERED) {
            throw new IllegalStateException("a payment of card " + card + " was " + verdict);
        }
        return Fraud.digest(answer.get(COUNT), answer.get(SUM), answer.get(MAX));
    }
}
