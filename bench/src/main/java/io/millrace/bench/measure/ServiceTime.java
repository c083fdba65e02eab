package io.millrace.bench.measure;

import io.millrace.bench.own.FraudRule;
import io.millrace.bench.own.Language;
import io.millrace.bench.own.RunMode;
import io.millrace.bench.workload.Checksum;
import io.millrace.bench.workload.Fraud;
import io.millrace.engine.Job;
import io.millrace.engine.Pipeline;
import java.time.Duration;
import java.util.concurrent.BrokenBarrierException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionService;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import org.HdrHistogram.Histogram;

/**
 * Times each call of the fraud rule, made flat out, once a lap has filled the state. Each calling thread has its own share of the cards, so the
 * answers don't depend on how the threads interleave.
 */
public final class ServiceTime {
    public static final String CHECKPOINTS = "checkpoints";
    private static final int TIMED_LAPS = 2;

    /** The threads wait for each other after so many events, which take less event time than the rule's lateness. */
    private static final int EVENTS_PER_LEG = 40_000;

    private static final Duration LATENESS_OF_MANY = Duration.ofMinutes(30);
    private static final Duration CHECKPOINT_PERIOD = Duration.ofSeconds(1);

    private final Fraud events = new Fraud();
    private final LongAdder checksum = new LongAdder();
    private final int threads;
    private final CyclicBarrier leg;

    private ServiceTime(int threads) {
        this.threads = threads;
        this.leg = new CyclicBarrier(threads);
    }

    /** The arguments are the {@link Checksum}, the {@link Language}, the {@link RunMode}, the number of threads, and whether to take checkpoints all along. */
    public static void main(String[] args) throws Exception {
        ServiceTime run = new ServiceTime(Integer.parseInt(args[3]));
        Language language = Language.valueOf(args[1]);
        Pipeline pipeline =
                run.threads == 1 ? FraudRule.pipeline(language) : FraudRule.pipeline(language, LATENESS_OF_MANY);
        ScheduledExecutorService pool = Executors.newScheduledThreadPool(run.threads + 1);
        try (TempFolder scratch = TempFolder.create();
                Job job = pipeline.start(RunMode.valueOf(args[2]).options(scratch.folder()))) {
            run.call(job, pool, 0, 1);
            AtomicInteger checkpoints = new AtomicInteger();
            Future<?> checkpointing = Boolean.parseBoolean(args[4])
                    ? pool.scheduleWithFixedDelay(
                            () -> checkpoint(job, checkpoints), 0, CHECKPOINT_PERIOD.toMillis(), TimeUnit.MILLISECONDS)
                    : CompletableFuture.completedFuture(null);
            long startNs = System.nanoTime();
            Histogram tookNs = run.call(job, pool, 1, 1 + TIMED_LAPS);
            Measurement.reportPercentiles(tookNs);
            Measurement.report("million calls a second", 1e3 * tookNs.getTotalCount() / (System.nanoTime() - startNs));
            Measurement.report(CHECKPOINTS, checkpoints.get());
            if (!checkpointing.cancel(false)) {
                checkpointing.get();
            }
        } finally {
            pool.shutdownNow();
        }
        Checksum.parse(args[0]).check("the fraud rule", 1 + TIMED_LAPS, run.checksum.sum());
    }

    private static void checkpoint(Job job, AtomicInteger taken) {
        try {
            job.checkpoint();
            taken.incrementAndGet();
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        }
    }

    private Histogram call(Job job, ExecutorService pool, int fromLap, int toLap)
            throws InterruptedException, ExecutionException {
        CompletionService<Histogram> callers = new ExecutorCompletionService<>(pool);
        for (int thread = 0; thread < threads; thread++) {
            int share = thread;
            callers.submit(() -> callShare(new FraudRule(job), share, fromLap, toLap));
        }
        Histogram all = Percentiles.newHistogram();
        for (int thread = 0; thread < threads; thread++) {
            all.add(callers.take().get());
        }
        return all;
    }

    private Histogram callShare(FraudRule rule, int share, int fromLap, int toLap)
            throws InterruptedException, BrokenBarrierException {
        Histogram tookNs = Percentiles.newHistogram();
        long sum = 0;
        for (long event = (long) fromLap * events.eventsPerLap();
                event < (long) toLap * events.eventsPerLap();
                event++) {
            int i = (int) (event % events.eventsPerLap());
            if (event % EVENTS_PER_LEG == 0) {
                leg.await();
            }
            if (events.cards[i] % threads == share) {
                long startNs = System.nanoTime();
                sum += events.weight(i) * rule.check(event * Fraud.STEP_NS, events.cardTexts[i], events.cents[i]);
                tookNs.recordValue(System.nanoTime() - startNs);
            }
        }
        checksum.add(sum);
        return tookNs;
    }
}
