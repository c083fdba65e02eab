package io.millrace.bench.own;

import io.millrace.bench.workload.Fraud;
import io.millrace.engine.Job;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.engine.Verdict;
import io.millrace.row.LongField;
import io.millrace.row.MaskKey;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import io.millrace.row.TimestampField;
import java.time.Duration;

/** {@link FraudRule} with a masked card. Its handles are constants of their own, as a user's are. */
public final class MaskedFraudRule {
    private static final Schema PAYMENT =
            Schema.builder().timestamp("ts").masked("card").int64("cents").build();
    private static final TimestampField TS = PAYMENT.timestampField("ts");
    private static final StringField CARD = PAYMENT.stringField("card");
    private static final LongField CENTS = PAYMENT.longField("cents");
    private static final Schema ANSWER = Schema.builder()
            .timestamp("ts")
            .masked("card")
            .int64("cents")
            .int64("n")
            .int64("spent")
            .int64("largest")
            .build();
    private static final LongField COUNT = ANSWER.longField("n");
    private static final LongField SUM = ANSWER.longField("spent");
    private static final LongField MAX = ANSWER.longField("largest");

    private final Publisher publisher;
    private final RowWriter answer = ANSWER.newRow();

    public MaskedFraudRule(Job job) {
        publisher = job.publisher("payments");
    }

    public static Pipeline pipeline(Language language) {
        return FraudRule.pipeline(language, Duration.ofMinutes(1), PAYMENT)
                .maskKey(MaskKey.of(new byte[MaskKey.MIN_BYTES]));
    }

    /** Returns the digest of the answer. It throws for a payment that has none. */
    public long check(long timeNs, String card, long cents) {
        publisher.row().set(TS, timeNs).set(CARD, card).set(CENTS, cents);
        Verdict verdict = publisher.check(answer);
        if (verdict != Verdict.ANSWERED) {
            throw new IllegalStateException("a payment was " + verdict);
        }
        return Fraud.digest(answer.get(COUNT), answer.get(SUM), answer.get(MAX));
    }
}
