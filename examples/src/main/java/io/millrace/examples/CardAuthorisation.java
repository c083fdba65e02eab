package io.millrace.examples;

import io.millrace.engine.FailurePolicy;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.engine.Replay;
import io.millrace.engine.ReplayResult;
import io.millrace.engine.Sink;
import io.millrace.engine.Verdict;
import io.millrace.query.Inputs;
import io.millrace.query.Query;
import io.millrace.row.BooleanField;
import io.millrace.row.JsonField;
import io.millrace.row.LongField;
import io.millrace.row.MaskKey;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import io.millrace.row.TimestampField;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Authorises card payments by twenty rules, with masked cards, safe retries, a back-test and a live update. One thread owns an instance. */
public final class CardAuthorisation {
    private static final Schema PAYMENT = Schema.builder()
            .timestamp("ts")
            .masked("card")
            .int64("cents")
            .string("merchant")
            .string("country")
            .build();
    private static final TimestampField TS = PAYMENT.timestampField("ts");
    private static final StringField CARD = PAYMENT.stringField("card");
    private static final LongField CENTS = PAYMENT.longField("cents");
    private static final StringField MERCHANT = PAYMENT.stringField("merchant");
    private static final StringField COUNTRY = PAYMENT.stringField("country");

    private static final Schema STATUS =
            Schema.builder().masked("card").bool("stolen").build();

    private static final Schema ANSWER = Schema.builder()
            .int64("spent_1h")
            .int64("spent_1d")
            .int64("abroad_1d")
            .json("reasons")
            .bool("approved")
            .build();
    private static final LongField SPENT = ANSWER.longField("spent_1d");
    private static final JsonField REASONS = ANSWER.jsonField("reasons");
    private static final BooleanField APPROVED = ANSWER.booleanField("approved");

    private static final String RULES = """
            SELECT sum(cents) OVER h AS spent_1h,
                   sum(cents) OVER d AS spent_1d,
                   sum(cents) FILTER (WHERE country <> 'US') OVER d AS abroad_1d,
                   rules(p.card IS NULL OR merchant IS NULL OR country IS NULL OR coalesce(cents, 0) <= 0 AS malformed,
                         s.stolen AS stolen,
                         cents > $LARGE AS large,
                         cents > 50000 AND country <> 'US' AS large_abroad,
                         country = 'ZZ' AS embargo,
                         spent_1h > 150000 AS hourly_limit,
                         spent_1d > 300000 AS daily_limit,
                         abroad_1d > 100000 AS abroad_limit,
                         count(*) OVER m > 3 AS tries_1m,
                         count(*) OVER f > 5 AS tries_5m,
                         count(*) OVER h > 12 AS tries_1h,
                         count(*) OVER d > 40 AS tries_1d,
                         count(*) FILTER (WHERE cents < 200) OVER f > 2 AS probes,
                         min(cents) OVER f < 200 AND cents > 20000 AS large_after_probe,
                         count(*) FILTER (WHERE cents > 50000) OVER d > 5 AS many_large,
                         count(*) OVER d > 5 AND cents > 5 * avg(cents) OVER d AS unusual,
                         count(DISTINCT merchant) OVER f > 3 AS merchants_5m,
                         count(DISTINCT merchant) OVER d > 15 AS merchants_1d,
                         count(DISTINCT country) OVER h > 2 AS countries_1h,
                         count(DISTINCT country) OVER d > 3 AS countries_1d) AS reasons,
                   reasons = '[]' AS approved
            FROM payments p LEFT JOIN statuses s ON s.card = p.card
            WINDOW w AS (PARTITION BY p.card ORDER BY ts),
                   m AS (w RANGE INTERVAL '1' MINUTE PRECEDING), f AS (w RANGE INTERVAL '5' MINUTE PRECEDING),
                   h AS (w RANGE INTERVAL '1' HOUR PRECEDING), d AS (w RANGE INTERVAL '1' DAY PRECEDING)
            COMMIT spent_1h, spent_1d, abroad_1d WHEN approved
            WITH (TIMESTAMP = 'ts', ALLOWEDLATENESS = '5m')
            """;

    private static final Instant OPENING = Instant.parse("2025-03-03T14:00:00Z");
    private static final String FIRST_CARD = "4111111111111111";
    private static final String SECOND_CARD = "5500005555555559";

    private final Publisher payments;
    private final Publisher statuses;
    private final RowWriter answer = ANSWER.newRow();

    /** A request as the gateway stored it, with the time at which it first came. */
    record Payment(String id, @Nullable Instant received, String card, long cents, String merchant, String country) {}

    CardAuthorisation(Job job) {
        payments = job.publisher("payments");
        statuses = job.publisher("statuses");
    }

    /** The argument is a new folder for the journal. */
    public static void main(String[] args) throws InterruptedException {
        Path folder = Path.of(args[0]);
        MaskKey key = MaskKey.fromEnvironment().orElseGet(CardAuthorisation::throwawayKey);
        JobOptions options = JobOptions.inline().journal(folder);
        Payment unanswered = payment("r3", 120, FIRST_CARD, 600_00);

        try (Job job = pipeline(key, 1000_00).start(options)) {
            CardAuthorisation gateway = new CardAuthorisation(job);
            gateway.show(payment("r1", 0, FIRST_CARD, 800_00));
            gateway.show(payment("r2", 60, FIRST_CARD, 900_00));
            gateway.show(unanswered);
        }

        try (Job job = pipeline(key, 1000_00).start(options)) {
            CardAuthorisation gateway = new CardAuthorisation(job);
            gateway.show(unanswered);
            gateway.show(payment("r4", 180, SECOND_CARD, 20_00));
            gateway.report(SECOND_CARD, true);
            gateway.show(payment("r5", 600, SECOND_CARD, 20_00));
            gateway.show(payment("r6", -3600, FIRST_CARD, 5_00));
            gateway.show(new Payment("r7", null, FIRST_CARD, 5_00, "books", "US"));

            backTest(folder, pipeline(key, 700_00), pipeline(key, 1000_00));
            job.update(pipeline(key, 700_00));
            gateway.show(payment("r8", 7200, FIRST_CARD, 750_00));
            gateway.show(payment("r9", 7260, FIRST_CARD, 100_00));
            System.out.println("hits of large: " + job.metrics().rule("large").hits());
        }
    }

    static Pipeline pipeline(MaskKey key, long largeCents) {
        Pipeline pipeline = Pipeline.named("card-authorisation")
                .maskKey(key)
                .rememberRequests(Duration.ofHours(1))
                .onBadRow(FailurePolicy.deadLetter(Sink.blocking(letter -> System.err.println(letter))));
        Query.parse(RULES.replace("$LARGE", Long.toString(largeCents)))
                .addTo(pipeline, Inputs.none().stream("payments", PAYMENT).table("statuses", STATUS))
                .reply();
        return pipeline;
    }

    /** Decides a payment, and words the decision. One that the rules could not judge is declined. */
    String authorise(Payment payment) {
        RowWriter row = payments.row()
                .set(CARD, payment.card)
                .set(CENTS, payment.cents)
                .set(MERCHANT, payment.merchant)
                .set(COUNTRY, payment.country);
        if (payment.received != null) {
            row.set(TS, payment.received);
        }
        Verdict verdict = payments.check(answer, payment.id);
        if (verdict != Verdict.ANSWERED) {
            return "declined, " + verdict;
        }
        return answer.get(APPROVED) ? "approved, " + answer.get(SPENT) + " spent" : "declined, " + answer.get(REASONS);
    }

    void report(String card, boolean isStolen) {
        statuses.row().set(STATUS.stringField("card"), card).set(STATUS.booleanField("stolen"), isStolen);
        statuses.publish();
    }

    private void show(Payment payment) {
        String decision = authorise(payment);
        System.out.println(payment.id + ": " + decision + (payments.wasRepeat() ? " (a repeat)" : ""));
    }

    private static void backTest(Path folder, Pipeline stricter, Pipeline recorded) {
        Replay.Listener unseen = (sink, row, delivery) -> {};
        ReplayResult result = Replay.of(folder).diff(stricter, unseen, unseen, recorded);
        result.ruleChanges().stream()
                .filter(rule -> rule.gained() + rule.lost() > 0)
                .forEach(rule -> System.out.println(
                        "back-test: " + rule.name() + " gains " + rule.gained() + " and loses " + rule.lost()));
    }

    private static Payment payment(String id, long second, String card, long cents) {
        return new Payment(id, OPENING.plusSeconds(second), card, cents, "books", "US");
    }

    /** No later process can go on with a journal that was masked by this. */
    private static MaskKey throwawayKey() {
        byte[] secret = new byte[MaskKey.MIN_BYTES];
        new SecureRandom().nextBytes(secret);
        return MaskKey.of(secret);
    }
}
