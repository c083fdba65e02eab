package io.millrace.bench.measure;

import io.millrace.bench.contest.Results;
import io.millrace.bench.floor.ManyTotals;
import io.millrace.bench.own.AmountPipelines;
import io.millrace.bench.own.Language;
import io.millrace.bench.own.RunMode;
import io.millrace.bench.workload.Amounts;
import io.millrace.bench.workload.W1;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.FutureTask;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/** Grows one window of W1 to ten million keys, and fires it. With a journal it also takes a checkpoint while rows of random keys flow, and recovers from that. */
public final class Growth {
    /** Stands for the hand-written loop, in place of a {@link RunMode}. */
    public static final String BY_HAND = "BY_HAND";

    public static final String GROWING = "growing";
    public static final String CHECKPOINT = "checkpoint";
    public static final String LONGEST = ": longest stall, ms";
    public static final String LONGEST_ON_CPU = ": longest on the CPU, ms";
    public static final String FIRING = "firing, ms";
    public static final String BYTES_PER_KEY = "bytes per key";

    private static final int KEYS = W1.MANY_KEYS;
    private static final int WARM_KEYS = 200_000;
    private static final int WARM_ROUNDS = 10;
    private static final int FLOOR_SLOT_BITS = 24;
    private static final long AMOUNT = 50;

    /** Shares no factor with the number of keys, so that its multiples visit each once. */
    private static final long KEY_STEP = 6_180_339;

    private final Results results = new Results();

    /** For each window, how many rows each of its keys got. */
    private final List<int[]> windows = new ArrayList<>();

    private Growth() {}

    /** The argument is a {@link RunMode}, or {@link #BY_HAND}. */
    public static void main(String[] args) throws Exception {
        Growth growth = new Growth();
        if (args[0].equals(BY_HAND)) {
            growth.byHand();
        } else {
            try (TempFolder scratch = TempFolder.create()) {
                RunMode way = RunMode.valueOf(args[0]);
                growth.inJob(way.options(scratch.folder()), way == RunMode.INLINE_JOURNALED);
            }
        }
        growth.check();
    }

    private void check() {
        long expected = windows.stream()
                .flatMapToLong(rows -> IntStream.range(0, rows.length)
                        .mapToLong(key -> Amounts.windowDigest(key, rows[key], rows[key] * AMOUNT)))
                .sum();
        if (results.checksum() != expected) {
            throw new IllegalStateException("the checksum is " + results.checksum() + ", not " + expected);
        }
    }

    private void byHand() {
        ManyTotals totals = new ManyTotals(FLOOR_SLOT_BITS, KEYS);
        for (int round = 0; round < WARM_ROUNDS; round++) {
            grow(WARM_KEYS, key -> totals.add(key, AMOUNT));
            totals.fire(results);
        }
        grow(KEYS, key -> totals.add(key, AMOUNT)).report(GROWING);
        Measurement.report(BYTES_PER_KEY, (double) totals.sizeBytes() / KEYS);
        Measurement.report(FIRING, ms(() -> totals.fire(results)));
    }

    private void inJob(JobOptions options, boolean journaled) throws Exception {
        Pipeline pipeline = AmountPipelines.w1(Language.JAVA, results);
        long timeNs = 0;
        Job job = pipeline.start(options);
        Publisher publisher = job.publisher(AmountPipelines.INPUT);
        for (int round = 0; round < WARM_ROUNDS; round++) {
            grow(WARM_KEYS, adder(publisher, timeNs));
            if (journaled) {
                whileCheckpointing(job, WARM_KEYS, adder(publisher, timeNs));
            }
            timeNs += W1.WINDOW_NS;
            publisher.advanceWatermark(timeNs);
        }
        grow(KEYS, adder(publisher, timeNs)).report(GROWING);
        Measurement.report(BYTES_PER_KEY, (double) job.metrics().stateBytes() / KEYS);
        if (journaled) {
            long startNs = System.nanoTime();
            whileCheckpointing(job, KEYS, adder(publisher, timeNs)).report(CHECKPOINT);
            Measurement.report("checkpoint: until on disk, ms", (System.nanoTime() - startNs) / 1e6);
            job.close();
            startNs = System.nanoTime();
            job = pipeline.start(options);
            Measurement.report("recovery, ms", (System.nanoTime() - startNs) / 1e6);
        }
        Publisher closer = job.publisher(AmountPipelines.INPUT);
        long endNs = timeNs + W1.WINDOW_NS;
        Measurement.report(FIRING, ms(() -> closer.advanceWatermark(endNs)));
        job.close();
    }

    private static LongConsumer adder(Publisher publisher, long timeNs) {
        return key -> {
            publisher
                    .row()
                    .set(AmountPipelines.TS, timeNs)
                    .set(AmountPipelines.KEY, key)
                    .set(AmountPipelines.AMOUNT, AMOUNT);
            publisher.publish();
        };
    }

    /** Begins a window, with one row for each key. */
    private Stalls grow(int keys, LongConsumer adder) {
        windows.add(IntStream.range(0, keys).map(key -> 1).toArray());
        Stalls stalls = new Stalls();
        for (long i = 0; i < keys; i++) {
            adder.accept(i * KEY_STEP % keys);
            stalls.step();
        }
        return stalls;
    }

    private Stalls whileCheckpointing(Job job, int keys, LongConsumer adder) throws Exception {
        FutureTask<Long> checkpoint = new FutureTask<>(job::checkpoint);
        SplittableRandom random = new SplittableRandom(1);
        int[] rows = windows.get(windows.size() - 1);
        new Thread(checkpoint).start();
        Stalls stalls = new Stalls();
        while (!checkpoint.isDone()) {
            int key = random.nextInt(keys);
            adder.accept(key);
            rows[key]++;
            stalls.step();
        }
        checkpoint.get();
        return stalls;
    }

    private static double ms(Runnable work) {
        long startNs = System.nanoTime();
        work.run();
        return (System.nanoTime() - startNs) / 1e6;
    }
}
