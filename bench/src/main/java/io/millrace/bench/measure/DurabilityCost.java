package io.millrace.bench.measure;

import io.millrace.bench.contest.Results;
import io.millrace.bench.own.AmountPipelines;
import io.millrace.bench.own.Language;
import io.millrace.bench.workload.Amounts;
import io.millrace.bench.workload.W1;
import io.millrace.bench.workload.W2;
import io.millrace.engine.Durability;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.JournalOptions;
import io.millrace.engine.Publisher;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;

/** Measures W2 at one level of durability: each call of an inline job, and a staged job flat out. A bare write and flush of the same disk stand beside them. */
public final class DurabilityCost {
    private static final long WARM_UP_NS = TimeUnit.SECONDS.toNanos(1);
    private static final long MEASURE_NS = TimeUnit.MILLISECONDS.toNanos(1500);
    private static final int FRAME_BYTES = 72;
    private static final int FLUSHES = 200;

    private final W2 events = new W2();
    private final Durability level;

    private DurabilityCost(Durability level) {
        this.level = level;
    }

    /** The argument is the {@link Durability}. */
    public static void main(String[] args) throws IOException {
        DurabilityCost cost = new DurabilityCost(Durability.valueOf(args[0]));
        Histogram inlineNs = cost.run(JobOptions.inline());
        Measurement.report("an inline call: " + Percentiles.metric(50), Percentiles.us(inlineNs, 50));
        Measurement.report("an inline call: " + Percentiles.metric(99), Percentiles.us(inlineNs, 99));
        Measurement.report(
                "staged, ns per event",
                (double) MEASURE_NS / cost.run(JobOptions.staged()).getTotalCount());
        if (cost.level == Durability.POWER_LOSS) {
            Measurement.report(
                    "a bare write and flush: " + Percentiles.metric(50), Percentiles.us(bareFlushesNs(), 50));
        }
    }

    /** Returns the times of the calls. */
    private Histogram run(JobOptions options) throws IOException {
        Results results = new Results();
        Histogram tookNs = Percentiles.newHistogram();
        long sent;
        try (TempFolder scratch = TempFolder.create();
                Job job = AmountPipelines.w2(Language.JAVA, results)
                        .start(options.journal(
                                JournalOptions.in(scratch.folder()).durability(level)))) {
            Publisher publisher = job.publisher(AmountPipelines.INPUT);
            sent = send(publisher, 0, WARM_UP_NS, tookNs);
            tookNs.reset();
            sent = send(publisher, sent, MEASURE_NS, tookNs);
            job.finish();
        }
        if (results.checksum() != checksumOf(sent)) {
            throw new IllegalStateException("W2 with " + level + " has the checksum " + results.checksum()
                    + ", and the right one is " + checksumOf(sent));
        }
        return tookNs;
    }

    /** Returns the number of the next event. */
    private long send(Publisher publisher, long first, long forNs, Histogram tookNs) {
        long event = first;
        long nowNs = System.nanoTime();
        for (long endNs = nowNs + forNs; nowNs < endNs; event++) {
            int i = (int) (event % events.eventsPerLap());
            publisher.row().set(AmountPipelines.KEY, events.keys[i]).set(AmountPipelines.AMOUNT, events.amounts[i]);
            publisher.publish();
            long startNs = nowNs;
            nowNs = System.nanoTime();
            tookNs.recordValue(nowNs - startNs);
        }
        return event;
    }

    private long checksumOf(long sent) {
        long[] counts = new long[W1.KEYS];
        long[] sums = new long[W1.KEYS];
        long checksum = 0;
        for (long event = 0; event < sent; event++) {
            int i = (int) (event % events.eventsPerLap());
            int key = (int) events.keys[i];
            counts[key]++;
            sums[key] += events.amounts[i];
            checksum += Amounts.digest(key, counts[key], sums[key]);
        }
        return checksum;
    }

    /** The file is written in advance, so that a flush has no new size to record. */
    private static Histogram bareFlushesNs() throws IOException {
        Histogram tookNs = Percentiles.newHistogram();
        try (TempFolder scratch = TempFolder.create();
                FileChannel file = FileChannel.open(
                        scratch.folder().resolve("frames"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            file.write(ByteBuffer.allocate(FLUSHES * FRAME_BYTES));
            file.force(true);
            ByteBuffer frame = ByteBuffer.allocateDirect(FRAME_BYTES);
            for (long flush = 0; flush < FLUSHES; flush++) {
                long startNs = System.nanoTime();
                file.write(frame.clear().putLong(0, startNs), flush * FRAME_BYTES);
                file.force(false);
                tookNs.recordValue(System.nanoTime() - startNs);
            }
        }
        return tookNs;
    }
}
