package io.millrace.cli.internal.options;

import io.millrace.engine.JournalOptions;
import io.millrace.pipelines.internal.OptionValues;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say how a journal is kept. */
public final class RetentionFlags {
    @Option(
            names = "--checkpoint-every",
            paramLabel = "DURATION",
            description = "The time between checkpoints. Default: 30s.")
    private @Nullable String period;

    @Option(
            names = "--durability",
            paramLabel = "process|power",
            description = "Whether an accepted row survives a killed process (default), or a power loss too.")
    private @Nullable String durability;

    @Option(
            names = "--retain",
            paramLabel = "DURATION",
            description = "Let journal entries go at this age. Default: never.")
    private @Nullable String age;

    @Option(
            names = "--retain-size",
            paramLabel = "SIZE",
            description = "Let the oldest journal entries go past this size.")
    private @Nullable String size;

    @Option(
            names = "--reserve",
            paramLabel = "SIZE",
            description = "The free disk space that the journal leaves. Default: 128m.")
    private @Nullable String reserve;

    public JournalOptions in(Path folder) {
        JournalOptions journal = JournalOptions.in(folder);
        journal =
                period == null ? journal : journal.checkpointEvery(OptionValues.duration("--checkpoint-every", period));
        journal =
                durability == null ? journal : journal.durability(OptionValues.durability("--durability", durability));
        journal = age == null ? journal : journal.retainFor(OptionValues.duration("--retain", age));
        journal = size == null ? journal : journal.retainBytes(OptionValues.bytes("--retain-size", size));
        journal = reserve == null ? journal : journal.reserveBytes(OptionValues.bytes("--reserve", reserve));
        return journal;
    }
}
