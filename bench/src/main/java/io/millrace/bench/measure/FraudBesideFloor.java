package io.millrace.bench.measure;

import io.millrace.bench.floor.FraudLoop;
import io.millrace.bench.own.FraudRule;
import io.millrace.bench.own.Language;
import io.millrace.bench.own.RunMode;
import io.millrace.bench.workload.Fraud;
import io.millrace.engine.Job;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.HdrHistogram.Histogram;

/** Times each call of the journaled fraud rule and of {@link FraudLoop}, which take turns at the same payments once a day's have filled their state. */
public final class FraudBesideFloor {
    public static final String RATIO = "p50 over the plain loop's";

    private static final int CALLS_PER_TURN = 100_000;
    private static final int TIMED_TURNS = 15;

    private final Fraud events = new Fraud();
    private final Histogram tookNs = Percentiles.newHistogram();

    private final String ownName;
    private final String otherName;
    private final String ratioName;

    FraudBesideFloor(String ownName, String otherName, String ratioName) {
        this.ownName = ownName;
        this.otherName = otherName;
        this.ratioName = ratioName;
    }

    interface Rule {
        long check(long timeNs, String card, long cents);
    }

    private record Turn(double p50Us, long checksum) {}

    /** The argument is the {@link Language}. */
    public static void main(String[] args) throws IOException {
        try (TempFolder journal = TempFolder.create();
                TempFolder queue = TempFolder.create();
                Job job = FraudRule.pipeline(Language.valueOf(args[0]))
                        .start(RunMode.INLINE_JOURNALED.options(journal.folder()));
                FraudLoop loop = new FraudLoop(queue.folder())) {
            new FraudBesideFloor("Millrace", "plain loop and bare append", RATIO)
                    .compare(new FraudRule(job)::check, loop::check);
        }
    }

    void compare(Rule own, Rule plain) {
        System.gc();
        int fillingTurns = events.eventsPerLap() / CALLS_PER_TURN;
        List<Double> ownUs = new ArrayList<>();
        List<Double> plainUs = new ArrayList<>();
        List<Double> ratios = new ArrayList<>();
        for (int turn = 0; turn < fillingTurns + TIMED_TURNS; turn++) {
            Turn ofOwn = take(own, turn);
            Turn ofPlain = take(plain, turn);
            if (ofOwn.checksum != ofPlain.checksum) {
                throw new IllegalStateException("in turn " + turn + ", the fraud rule has the checksum "
                        + ofOwn.checksum + " (" + ownName + ") and " + ofPlain.checksum + " (" + otherName + ")");
            }
            if (turn >= fillingTurns) {
                ownUs.add(ofOwn.p50Us);
                plainUs.add(ofPlain.p50Us);
                ratios.add(ofOwn.p50Us / ofPlain.p50Us);
            }
        }
        Measurement.report(ownName + ": p50, µs", Percentiles.median(ownUs));
        Measurement.report(otherName + ": p50, µs", Percentiles.median(plainUs));
        Measurement.report(ratioName, Percentiles.median(ratios));
    }

    private Turn take(Rule rule, long turn) {
        tookNs.reset();
        long checksum = 0;
        for (long event = turn * CALLS_PER_TURN; event < (turn + 1) * CALLS_PER_TURN; event++) {
            int i = (int) (event % events.eventsPerLap());
            long startNs = System.nanoTime();
            long digest = rule.check(event * Fraud.STEP_NS, events.cardTexts[i], events.cents[i]);
            tookNs.recordValue(System.nanoTime() - startNs);
            checksum += events.weight(i) * digest;
        }
        return new Turn(Percentiles.us(tookNs, 50), checksum);
    }
}
