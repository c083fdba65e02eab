package io.millrace.cli.internal.options;

import io.millrace.cli.internal.terminal.CommandWording;
import io.millrace.engine.JobOptions;
import io.millrace.pipelines.internal.OptionValues;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.ringbuffer.WaitStrategy;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say how a job's threads run, and how much state it may hold. */
public final class JobFlags {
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

    public JobOptions staged() {
        JobOptions options = limited(JobOptions.staged().waitStrategy(waitStrategy()));
        return cpus == null ? options : options.pinnedTo(OptionValues.cpus("--pin", cpus));
    }

    public JobOptions inline() {
        if (cpus != null || waitStrategy != null) {
            throw new UsageException((cpus != null ? "--pin" : "--wait")
                    + " is for a stage's thread, and --inline has none: give one of them");
        }
        return limited(JobOptions.inline());
    }

    public WaitStrategy waitStrategy() {
        return waitStrategy == null
                ? WaitStrategy.BLOCKING
                : OptionValues.oneOf("--wait", waitStrategy, WaitStrategy.class);
    }

    public OptionalInt firstCpu() {
        return cpus == null ? OptionalInt.empty() : OptionalInt.of(OptionValues.cpus("--pin", cpus)[0]);
    }

    private JobOptions limited(JobOptions options) {
        return options.wording(CommandWording.INSTANCE)
                .stateLimitBytes(OptionValues.bytes("--state-limit", stateLimit));
    }
}
