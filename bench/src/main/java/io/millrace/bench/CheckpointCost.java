package io.millrace.bench;

import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.JournalOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.operators.Aggregates;
import io.millrace.row.LongField;
import io.millrace.row.Schema;
import java.nio.file.Path;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.ObjDoubleConsumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.HdrHistogram.Histogram;

/** Checkpoints and restores a running count and sum over five million long keys. */
final class CheckpointCost {
    private static final int KEYS = 5_000_000;
    private static final Schema EVENT =
            Schema.builder().int64("key").int64("amount").build();
    private static final LongField KEY = EVENT.longField("key");
    private static final LongField AMOUNT = EVENT.longField("amount");

    private CheckpointCost() {}

    static void measure(Path folder, ObjDoubleConsumer<String> figures) throws InterruptedException {
        Pipeline pipeline = Pipeline.named("keys");
        pipeline.input("events", EVENT)
                .keyBy("key")
                .aggregate(Aggregates.count().as("n"), Aggregates.sum("amount"))
                .named("totals")
                .to(row -> {});
        JobOptions options =
                JobOptions.inline().journal(JournalOptions.in(folder).checkpointEvery(Duration.ofDays(1)));
        try (Job job = pipeline.start(options)) {
            Publisher publisher = job.publisher("events");
            for (long key = 0; key < KEYS; key++) {
                publisher.row().set(KEY, key).set(AMOUNT, 1);
                publisher.publish();
            }
            figures.accept("5 M keys: state, MB", job.metrics().stateBytes() / 1e6);
            checkpointUnderLoad(job, figures);
        }
        long startNs = System.nanoTime();
        try (Job job = pipeline.start(options)) {
            figures.accept("5 M keys: restore, from start() to its return, ms", (System.nanoTime() - startNs) / 1e6);
            if (job.readState("totals", KEYS - 1L).rows().isEmpty()) {
                throw new IllegalStateException("the last key was not restored");
            }
        }
    }

    /** Rows of random keys flow meanwhile, and so copy nearly every page. */
    private static void checkpointUnderLoad(Job job, ObjDoubleConsumer<String> figures) throws InterruptedException {
        Logger log = Logger.getLogger("io.millrace.engine");
        log.setLevel(Level.FINE);
        log.setFilter(record -> {
            if (record.getLevel().equals(Level.FINE)) {
                figures.accept("5 M keys: a checkpoint holds the stage, ms", (Long) record.getParameters()[1] / 1e6);
            }
            return true;
        });
        AtomicBoolean done = new AtomicBoolean();
        Histogram publishNs = new Histogram(2);
        Thread producer = new Thread(() -> {
            Publisher publisher = job.publisher("events");
            SplittableRandom random = new SplittableRandom(1);
            while (!done.get()) {
                long startNs = System.nanoTime();
                publisher.row().set(KEY, random.nextLong(KEYS)).set(AMOUNT, 1);
                publisher.publish();
                publishNs.recordValue(System.nanoTime() - startNs);
            }
        });
        producer.start();
        long startNs = System.nanoTime();
        job.checkpoint();
        figures.accept("5 M keys: until it is on disk, ms", (System.nanoTime() - startNs) / 1e6);
        done.set(true);
        producer.join();
        log.setLevel(Level.INFO);
        figures.accept(
                "5 M keys: a publish meanwhile, p99.9, microseconds", publishNs.getValueAtPercentile(99.9) / 1e3);
        figures.accept("5 M keys: the slowest publish meanwhile, ms", publishNs.getMaxValue() / 1e6);
    }
}
