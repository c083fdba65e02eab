package io.millrace.cli.internal.options;

import io.millrace.engine.JobOptions;
import io.millrace.engine.JournalOptions;
import io.millrace.engine.tooling.JournalReader;
import io.millrace.pipelines.internal.OptionValues;
import io.millrace.pipelines.internal.UsageException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options of a run that has a journal. */
public final class JournalFlags {
    @Option(
            names = "--journal",
            paramLabel = "DIR",
            description = "Journal the run here. Running it again on the same folder goes on where it stopped.")
    private @Nullable Path folder;

    @Mixin
    private final RetentionFlags keeping = new RetentionFlags();

    @Option(
            names = "--skip",
            paramLabel = "SEQ",
            split = ",",
            description = "Record the row that failed the job as bad, and go on. With --rebuild, any past row.")
    private List<Long> skips = new ArrayList<>();

    @Option(
            names = "--skip-output",
            paramLabel = "SINK=ID",
            description = "Leave out the row that a topic or a table has refused.")
    private List<String> skippedOutputs = new ArrayList<>();

    @Option(
            names = "--rebuild",
            description = "Compute all state again from the journal, for a changed query or after --skip.")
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

    @Option(
            names = "--rename",
            paramLabel = "OLD=NEW",
            description = "Say which input, step or sink has a new name, where that is not plain.")
    private Map<String, String> renames = new LinkedHashMap<>();

    @Option(
            names = "--allow-loss",
            description = "Let the run discard state, replace a file that has content, or repeat rows.")
    private boolean allowsLoss;

    @Spec
    private @Nullable CommandSpec own;

    public Optional<Path> folder() {
        return Optional.ofNullable(folder);
    }

    public JobOptions addTo(JobOptions options, Supplier<Optional<String>> jobId) {
        if (folder == null) {
            for (OptionSpec option : Objects.requireNonNull(own).options()) {
                if (!option.originalStringValues().isEmpty() || Boolean.TRUE.equals(option.getValue())) {
                    throw new UsageException(option.longestName() + " is for a run with a journal: add --journal DIR");
                }
            }
            return options;
        }
        JournalOptions journal = keeping.in(folder);
        journal = jobId.get().map(journal::jobId).orElse(journal);
        for (long skip : skips) {
            journal = journal.skip(skip);
        }
        for (String output : skippedOutputs) {
            journal = OptionValues.skippingOutput(journal, output);
        }
        for (String step : dropped) {
            journal = journal.dropStateOf(step);
        }
        for (Map.Entry<String, String> rename : renames.entrySet()) {
            journal = journal.rename(rename.getKey(), rename.getValue());
        }
        journal = allowsLoss ? journal.allowLoss() : journal;
        journal = rebuilds ? journal.rebuild() : journal;
        return options.journal(recomputes ? journal.recomputeTail() : journal);
    }

    /** 0 for a journal that has no entry, or is not there. */
    public long lastSequence() throws IOException {
        return folder == null || !JournalReader.of(folder).exists()
                ? 0
                : JournalReader.of(folder).summary().lastSequence();
    }
}
