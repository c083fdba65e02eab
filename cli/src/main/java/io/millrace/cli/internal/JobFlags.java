package io.millrace.cli.internal;

import io.millrace.endpoints.internal.Choices;
import io.millrace.endpoints.internal.UsageException;
import io.millrace.engine.JobOptions;
import io.millrace.ringbuffer.WaitStrategy;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say how a job's threads run, and how much state it may hold. */
final class JobFlags {
    @Option(
            names = "--pin",
            paramLabel = "CPUS",
            description = "Pin the stages' threads to these CPUs, in order: 1, or 2,4-6.")
    private @Nullable String cpus;

    @Option(
            names = "--wait",
            paramLabel = "STRATEGY",
            description = "How an idle stage waits: blocking (default), sleeping, yielding or spinning.")
    private @Nullable String waitStrategy;

    @Option(
            names = "--state-limit",
            paramLabel = "SIZE",
            description = "The most off-heap memory for state. Default: 2g.")
    private String stateLimit = "2g";

    JobOptions staged() {
        JobOptions options = limited(JobOptions.staged().waitStrategy(waitStrategy()));
        return cpus == null ? options : options.pinnedTo(Choices.cpus(cpus));
    }

    JobOptions inline() {
        if (cpus != null || waitStrategy != null) {
            throw new UsageException((cpus != null ? "--pin" : "--wait")
                    + " is for a stage's thread, and --inline has none: give one of them");
        }
        return limited(JobOptions.inline());
    }

    WaitStrategy waitStrategy() {
        return waitStrategy == null ? WaitStrategy.BLOCKING : Choices.oneOf("--wait", waitStrategy, WaitStrategy.class);
    }

    OptionalInt firstCpu() {
        return cpus == null ? OptionalInt.empty() : OptionalInt.of(Choices.cpus(cpus)[0]);
    }

    private JobOptions limited(JobOptions options) {
        return options.stateLimitBytes(Choices.bytes("--state-limit", stateLimit));
    }
}
