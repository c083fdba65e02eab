package io.millrace.engine;

import static java.time.Duration.ofSeconds;

import io.millrace.row.LongField;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import io.millrace.row.TimestampField;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;

/** A row of the seeded streams that have disorder, ties, NULLs and gaps. */
record Payment(int arrival, long second, String card, Long amount, Double score, String shop) {
    static final Schema SCHEMA = Schema.builder()
            .timestamp("ts")
            .string("card")
            .int64("amount")
            .float64("score")
            .string("shop")
            .build();
    static final TimestampField TS = SCHEMA.timestampField("ts");
    static final StringField CARD = SCHEMA.stringField("card");
    static final LongField AMOUNT = SCHEMA.longField("amount");
    static final StringField SHOP = SCHEMA.stringField("shop");
    static final long SECOND_NS = 1_000_000_000L;

    /** The watermark before the second row. */
    static final long NO_WATERMARK = Long.MIN_VALUE / 4;

    /** With a stated skew, a stream's gaps are trusted at once, so its watermark is simply its highest time less the disorder. */
    static final EventTime TIME = EventTime.of("ts").maxSkew(ofSeconds(1800));

    static List<Payment> stream(Random random, int rows, int cards) {
        List<Payment> payments = new ArrayList<>();
        int disorder = 1 + random.nextInt(25);
        long now = -40;
        for (int i = 0; i < rows; i++) {
            now += random.nextInt(60) == 0 ? 30 : random.nextInt(3) / 2;
            payments.add(new Payment(
                    i,
                    now - random.nextInt(1 + random.nextInt(disorder)),
                    orNull(random, "card-" + random.nextInt(cards)),
                    orNull(random, (long) random.nextInt(-30, 31)),
                    orNull(random, 1000 + random.nextGaussian()),
                    orNull(random, "shop-" + "s".repeat(random.nextInt(7)))));
        }
        return payments;
    }

    /** The watermark, in seconds, as this row arrives. A first row is trusted only with the second. */
    long watermarkBefore(List<Payment> all, long disorder) {
        return arrival < 2
                ? NO_WATERMARK
                : all.subList(0, arrival).stream()
                                .mapToLong(Payment::second)
                                .max()
                                .orElseThrow()
                        - disorder;
    }

    boolean sameCard(Payment other) {
        return Objects.equals(card, other.card);
    }

    void publishTo(Publisher publisher) {
        Events.publishValues(publisher, Instant.ofEpochSecond(second), card, amount, score, shop);
    }

    static RowStream input(Pipeline pipeline, String name, long disorder) {
        return pipeline.input(name, SCHEMA, TIME.outOfOrderBy(ofSeconds(disorder)));
    }

    /** Runs a pipeline whose input is named "in", in a mode that the seed picks. */
    static JobMetrics run(Pipeline pipeline, List<Payment> payments, int seed) {
        Job job = pipeline.start(Mode.values()[seed % Mode.values().length].options());
        try (job) {
            Publisher in = job.publisher("in");
            payments.forEach(payment -> payment.publishTo(in));
        }
        return job.metrics();
    }

    /** 1, 2 or 8, so that every mode meets each. */
    static int partitions(int seed) {
        return new int[] {1, 2, 8}[seed / Mode.values().length % 3];
    }

    private static <T> T orNull(Random random, T value) {
        return random.nextInt(7) == 0 ? null : value;
    }
}
