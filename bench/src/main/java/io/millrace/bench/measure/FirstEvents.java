package io.millrace.bench.measure;

import io.millrace.bench.own.FraudRule;
import io.millrace.bench.own.Language;
import io.millrace.bench.own.RunMode;
import io.millrace.bench.workload.Fraud;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import java.io.IOException;
import java.util.SplittableRandom;
import org.HdrHistogram.Histogram;

/** Times the first thousand calls of the fraud rule in a new JVM, with or without {@link Pipeline#warmUp}. They come 100 µs apart. */
public final class FirstEvents {
    private static final int EVENTS = 1000;
    private static final int WARM_UP_EVENTS = 50_000;
    private static final long INTERVAL_NS = 100_000;

    private FirstEvents() {}

    /** The arguments are the {@link Language}, the {@link RunMode}, and whether to warm up. */
    public static void main(String[] args) throws IOException {
        Pipeline pipeline = FraudRule.pipeline(Language.valueOf(args[0]));
        Histogram tookNs = Percentiles.newHistogram();
        try (TempFolder scratch = TempFolder.create()) {
            JobOptions options = RunMode.valueOf(args[1]).options(scratch.folder());
            if (Boolean.parseBoolean(args[2])) {
                long startNs = System.nanoTime();
                pipeline.warmUp(options, standIn -> call(standIn, 1, WARM_UP_EVENTS, 0, tookNs));
                Measurement.report("the warm-up, s", (System.nanoTime() - startNs) / 1e9);
                tookNs.reset();
            }
            try (Job job = pipeline.start(options)) {
                call(job, 2, EVENTS, INTERVAL_NS, tookNs);
            }
        }
        Measurement.report(Percentiles.metric(50), Percentiles.us(tookNs, 50));
        Measurement.report(Percentiles.metric(99), Percentiles.us(tookNs, 99));
        Measurement.report(Percentiles.metric(100), Percentiles.us(tookNs, 100));
        Measurement.report("all 1,000, ms", tookNs.getMean() * EVENTS / 1e6);
    }

    /** The warm-up gets other payments than the job does. */
    private static void call(Job job, long seed, int events, long intervalNs, Histogram tookNs) {
        FraudRule rule = new FraudRule(job);
        SplittableRandom random = new SplittableRandom(seed);
        for (long event = 0; event < events; event++) {
            long startNs = timeOne(rule, event * Fraud.STEP_NS, random, tookNs);
            while (System.nanoTime() - startNs < intervalNs) {
                Thread.onSpinWait();
            }
        }
    }

    /** Returns when the call began. */
    private static long timeOne(FraudRule rule, long timeNs, SplittableRandom random, Histogram tookNs) {
        String card = Long.toString(4_000_000_000_000_000L + random.nextLong(10_000));
        long cents = random.nextLong(100, 50_000);
        long startNs = System.nanoTime();
        rule.check(timeNs, card, cents);
        tookNs.recordValue(System.nanoTime() - startNs);
        return startNs;
    }
}
