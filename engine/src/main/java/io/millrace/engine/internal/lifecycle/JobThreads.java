package io.millrace.engine.internal.lifecycle;

import io.millrace.engine.InvalidPipelineException;
import io.millrace.ringbuffer.internal.Cpus;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Makes a job's threads. They are daemons, so that a stuck sink can't keep the host's JVM alive. */
public final class JobThreads {
    private JobThreads() {}

    /** A thread that runs wherever the process may, even if a pinned thread starts it. */
    public static Thread helper(String name, Runnable work) {
        Thread thread = new Thread(
                () -> {
                    Cpus.unpinCurrentThread();
                    work.run();
                },
                name);
        thread.setDaemon(true);
        return thread;
    }

    /** Refuses a CPU that no thread can be pinned to. */
    public static void checkCpu(int cpu) {
        awaitPin(CompletableFuture.runAsync(
                () -> Cpus.pinCurrentThread(cpu),
                trial -> helper("millrace-cpu-check", trial).start()));
    }

    /** Waits for another thread to pin itself, and explains its failure. */
    public static void awaitPin(CompletableFuture<?> pinned) {
        try {
            pinned.join();
        } catch (CompletionException e) {
            Throwable cause = Objects.requireNonNull(e.getCause());
            throw new InvalidPipelineException(
                    cause instanceof IllegalArgumentException
                            ? String.valueOf(cause.getMessage())
                            : "can't pin a thread (" + cause + "): run without pinning",
                    cause);
        }
    }
}
