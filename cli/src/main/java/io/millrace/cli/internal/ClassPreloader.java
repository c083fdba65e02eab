package io.millrace.cli.internal;

import io.millrace.engine.EventTime;
import io.millrace.engine.Pipeline;
import io.millrace.engine.TestJob;
import io.millrace.operators.Aggregates;
import io.millrace.operators.Windows;
import io.millrace.row.Schema;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** Loads the engine and its code generator on a spare core, while the main thread reads the arguments. */
final class ClassPreloader {
    private ClassPreloader() {}

    /** Gives what waits for the end. Run that before using the engine: two threads that initialize its classes could deadlock. */
    static Runnable start() {
        if (Runtime.getRuntime().availableProcessors() == 1) {
            return () -> {};
        }
        CompletableFuture<Void> loaded = CompletableFuture.runAsync(ClassPreloader::buildJob, work -> {
            Thread thread = new Thread(work, "millrace-preload");
            thread.setDaemon(true);
            thread.start();
        });
        return loaded::join;
    }

    private static void buildJob() {
        Schema schema = Schema.builder().timestamp("ts").string("key").build();
        Pipeline pipeline = Pipeline.named("preload");
        pipeline.input("rows", schema, EventTime.of("ts"))
                .filter(row -> true)
                .map(schema, (row, out) -> row)
                .keyBy("key")
                .window(Windows.tumbling(Duration.ofSeconds(1)))
                .aggregate(Aggregates.count())
                .to(row -> {});
        TestJob.start(pipeline).close();
    }
}
