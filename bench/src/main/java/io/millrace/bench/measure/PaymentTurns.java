package io.millrace.bench.measure;

import com.sun.management.ThreadMXBean;
import io.millrace.bench.own.CardRules;
import io.millrace.engine.Job;
import io.millrace.engine.Publisher;
import io.millrace.engine.Verdict;
import io.millrace.row.BooleanField;
import io.millrace.row.LongField;
import io.millrace.row.RowWriter;
import io.millrace.row.StringField;
import io.millrace.row.TimestampField;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Times the checks of two jobs of {@link CardRules}, which take turns at the same payments once a day's have filled their state. */
final class PaymentTurns {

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

    PaymentTurns(int paymentsPerCard) {
        this.cards = PAYMENTS_PER_DAY / paymentsPerCard;
    }

    void compare(String baseName, Job base, String otherName, Job other, String ratioName) {
        Publisher one = base.publisher("payments");
        Publisher two = other.publisher("payments");
        int fillingTurns = 2 * PAYMENTS_PER_DAY / CHECKS_PER_TURN;
        List<Turn> ofBase = new ArrayList<>();
        List<Turn> ofOther = new ArrayList<>();
        for (int turn = 0; turn < fillingTurns + TIMED_TURNS; turn++) {
            draw(turn);
            Turn first = take(one);
            Turn second = take(two);
            if (turn >= fillingTurns) {
                ofBase.add(first);
                ofOther.add(second);
            }
        }
        Measurement.report(
                baseName + ", ns",
                Percentiles.median(ofBase.stream().map(Turn::ns).toList()));
        Measurement.report(
                otherName + ", ns",
                Percentiles.median(ofOther.stream().map(Turn::ns).toList()));
        Measurement.report(
                ratioName,
                Percentiles.median(IntStream.range(0, TIMED_TURNS)
                        .mapToObj(turn -> ofOther.get(turn).ns / ofBase.get(turn).ns)
                        .toList()));
        Measurement.report(
                otherName + ", bytes",
                Percentiles.median(ofOther.stream().map(Turn::bytes).toList()));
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
