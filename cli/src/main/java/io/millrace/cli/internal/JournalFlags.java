package io.millrace.cli.internal;

import io.millrace.engine.JobOptions;
import io.millrace.engine.JournalOptions;
import io.millrace.engine.internal.durable.Description;
import io.millrace.engine.internal.durable.History;
import io.millrace.journal.internal.Folder;
import io.millrace.journal.internal.Log;
import io.millrace.row.Schema;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options of a run that has a journal. */
final class JournalFlags {
    @Option(
            names = "--journal",
            paramLabel = "DIR",
            description = "Journal the run here. Running it again on the same folder goes on where it stopped.")
    private @Nullable Path folder;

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

    @Option(
            names = "--skip",
            paramLabel = "SEQ",
            split = ",",
            description = "Record the row that failed the job as bad, and go on.")
    private List<Long> skips = new ArrayList<>();

    @Option(
            names = "--skip-output",
            paramLabel = "SINK=ID",
            description = "Leave out the row that a topic or a table has refused.")
    private List<String> skippedOutputs = new ArrayList<>();

    @Option(names = "--rebuild", description = "Compute a changed query's state from the journal.")
    private boolean rebuilds;

    @Option(
            names = "--recompute-tail",
            description = "Let a changed query process what followed a crashed run's last checkpoint.")
    private boolean recomputes;

    @Option(
            names = "--drop-state",
            paramLabel = "STEP",
            description = "Let go of the state of a step that no longer fits it.")
    private List<String> dropped = new ArrayList<>();

    @Spec
    private @Nullable CommandSpec own;

    Optional<Path> folder() {
        return Optional.ofNullable(folder);
    }

    JobOptions addTo(JobOptions options) {
        if (folder == null) {
            for (OptionSpec option : Objects.requireNonNull(own).options()) {
                if (!option.originalStringValues().isEmpty() || Boolean.TRUE.equals(option.getValue())) {
                    throw new UsageException(option.longestName() + " is for a run with a journal: add --journal DIR");
                }
            }
            return options;
        }
        JournalOptions journal = JournalOptions.in(folder);
        journal = period == null ? journal : journal.checkpointEvery(Choices.duration("--checkpoint-every", period));
        journal = durability == null ? journal : journal.durability(Choices.durability(durability));
        journal = age == null ? journal : journal.retainFor(Choices.duration("--retain", age));
        journal = size == null ? journal : journal.retainBytes(Choices.bytes("--retain-size", size));
        journal = reserve == null ? journal : journal.reserveBytes(Choices.bytes("--reserve", reserve));
        for (long skip : skips) {
            journal = journal.skip(skip);
        }
        for (String output : skippedOutputs) {
            if (!output.matches(".+=\\d{1,18}")) {
                throw new UsageException("--skip-output can't be '" + output + "': give SINK=ID, as the failure did");
            }
            int split = output.lastIndexOf('=');
            journal = journal.skipOutput(output.substring(0, split), Long.parseLong(output.substring(split + 1)));
        }
        for (String step : dropped) {
            journal = journal.dropStateOf(step);
        }
        journal = rebuilds ? journal.rebuild() : journal;
        return options.journal(recomputes ? journal.recomputeTail() : journal);
    }

    /** The schema that the journal has for an input, if there is a journal yet. */
    Optional<Schema> recordedSchema(String input) throws IOException {
        if (folder == null || !Folder.isJournal(folder)) {
            return Optional.empty();
        }
        return History.read(Folder.open(folder)).versions().stream()
                .reduce((earlier, later) -> later)
                .flatMap(last -> last.pipeline().input(input))
                .map(Description.Feed::schema);
    }

    /** 0 for a journal that has no entry, or is not there. */
    long lastSequence() throws IOException {
        return folder == null || !Folder.isJournal(folder)
                ? 0
                : Log.of(Folder.open(folder)).end().sequence();
    }
}
