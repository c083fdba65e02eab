package io.millrace.bench.contest;

import java.util.List;

/**
 * One way of running a workload.
 *
 * @param name unique for its workload, and fit for a table
 * @param jvmFlags added to those that all get, and win over them
 */
public record Entry(
        String workload,
        String name,
        Entry.Threads threads,
        Entry.Use use,
        List<String> jvmFlags,
        Entry.Starter starter) {
    /** Whether events cross from one thread to another on their way. */
    public enum Threads {
        ONE,
        CROSSING
    }

    /** What its settings are the best for. Latency is measured on W2 alone. */
    public enum Use {
        THROUGHPUT,
        LATENCY,
        BOTH
    }

    /** Starts a contender, in a JVM of its own. */
    @FunctionalInterface
    public interface Starter {
        Contender start(Track track) throws Exception;
    }
}
