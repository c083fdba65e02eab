package io.millrace.bench.measure;

import com.sun.management.ThreadMXBean;
import io.millrace.bench.own.CardRules;
import io.millrace.bench.own.Language;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Publisher;
import io.millrace.engine.RuleMetrics;
import io.millrace.engine.Verdict;
import io.millrace.row.BooleanField;
import io.millrace.row.LongField;
import io.millrace.row.RowWriter;
import io.millrace.row.StringField;
import io.millrace.row.TimestampField;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Times checks by one of {@link CardRules} and by all twenty, which take turns at the same payments once a day's have filled their state. */
public final class RuleScaling {
    public static final String RATIO = "Twenty over one";

    private static final int PAYMENTS_PER_DAY = 500_000;
    private static final int CHECKS_PER_TURN = 50_000;
    private static final int TIMED_TURNS = 21;
    private static final long STEP_NS = Duration.ofDays(1).toNanos() / PAYMENTS_PER_DAY;
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private static final TimestampField TS = CardRules.PAYMENT.timestampField("ts");
    private static final StringField CARD = CardRules.PAYMENT.stringField("card");
    private static final LongField CENTS = CardRules.PAYMENT.longField("cents");
    private static final StringField MERCHANT = CardRules.PAYMENT.stringField("merchant");
    private static final StringField COUNTRY = CardRules.PAYMENT.stringField("country");
    private static final BooleanField DECLINED = CardRules.PAYMENT.booleanField("declined");

    private final SplittableRandom random = new SplittableRandom(21);
    private final RowWriter answer = CardRules.ANSWER.newRow();
    private final Payment[] payments = new Payment[CHECKS_PER_TURN];
    private final int cards;

    private record Payment(long timeNs, String card, long cents, String merchant, String country, boolean declined) {}

    private record Turn(double ns, double bytes) {}

    private RuleScaling(int paymentsPerCard) {
        this.cards = PAYMENTS_PER_DAY / paymentsPerCard;
    }

    /** The arguments are the {@link Language}, a card's payments a day, and whether the jobs have a journal. */
    public static void main(String[] args) throws IOException {
        Language language = Language.valueOf(args[0]);
        Function<Path, JobOptions> options =
                folder -> Boolean.parseBoolean(args[2]) ? JobOptions.inline().journal(folder) : JobOptions.inline();
        try (TempFolder first = TempFolder.create();
                TempFolder second = TempFolder.create();
                Job one = CardRules.pipeline(language, false).start(options.apply(first.folder()));
                Job twenty = CardRules.pipeline(language, true).start(options.apply(second.folder()))) {
            new RuleScaling(Integer.parseInt(args[1])).compare(one.publisher("payments"), twenty.publisher("payments"));
            long hits = one.metrics().rule(CardRules.FIRST).hits();
            if (hits != twenty.metrics().rule(CardRules.FIRST).hits()) {
                throw new IllegalStateException("the first rule has " + hits + " hits by itself, and other hits among "
                        + twenty.metrics().rules());
            }
            Measurement.report("Hits of all twenty", (double) twenty.metrics().rules().stream()
                    .mapToLong(RuleMetrics::hits)
                    .sum());
        }
    }

    private void compare(Publisher one, Publisher twenty) {
        int fillingTurns = 2 * PAYMENTS_PER_DAY / CHECKS_PER_TURN;
        List<Turn> ofOne = new ArrayList<>();
        List<Turn> ofTwenty = new ArrayList<>();
        for (int turn = 0; turn < fillingTurns + TIMED_TURNS; turn++) {
            draw(turn);
            Turn few = take(one);
            Turn many = take(twenty);
            if (turn >= fillingTurns) {
                ofOne.add(few);
                ofTwenty.add(many);
            }
        }
        Measurement.report(
                "One rule, ns", Percentiles.median(ofOne.stream().map(Turn::ns).toList()));
        Measurement.report(
                "Twenty rules, ns",
                Percentiles.median(ofTwenty.stream().map(Turn::ns).toList()));
        Measurement.report(
                RATIO,
                Percentiles.median(IntStream.range(0, TIMED_TURNS)
                        .mapToObj(turn -> ofTwenty.get(turn).ns / ofOne.get(turn).ns)
                        .toList()));
        Measurement.report(
                "Twenty rules, bytes",
                Percentiles.median(ofTwenty.stream().map(Turn::bytes).toList()));
    }

    /** A card has thirty merchants, and one payment in ten is abroad. */
    private void draw(long turn) {
        for (int i = 0; i < payments.length; i++) {
            long card = random.nextInt(cards);
            payments[i] = new Payment(
                    (turn * CHECKS_PER_TURN + i) * STEP_NS,
                    Long.toString(4_000_000_000_000_000L + card * 1_000_003),
                    random.nextLong(100, 50_000),
                    "M" + (1_000_000 + (card * 7 + random.nextInt(30)) % 50_000),
                    random.nextInt(10) > 0 ? "US" : "C" + random.nextInt(8),
                    random.nextInt(20) == 0);
        }
    }

    /** By the thread's own CPU time, so that the ratio also holds on a busy machine. */
    private Turn take(Publisher publisher) {
        long bytesBefore = THREADS.getCurrentThreadAllocatedBytes();
        long startNs = THREADS.getCurrentThreadCpuTime();
        for (Payment payment : payments) {
            publisher
                    .row()
                    .set(TS, payment.timeNs)
                    .set(CARD, payment.card)
                    .set(CENTS, payment.cents)
                    .set(MERCHANT, payment.merchant)
                    .set(COUNTRY, payment.country)
                    .set(DECLINED, payment.declined);
            Verdict verdict = publisher.check(answer);
            if (verdict != Verdict.ANSWERED) {
                throw new IllegalStateException(payment + " was " + verdict);
            }
        }
        return new Turn(
                (double) (THREADS.getCurrentThreadCpuTime() - startNs) / payments.length,
                (double) (THREADS.getCurrentThreadAllocatedBytes() - bytesBefore) / payments.length);
    }
}
