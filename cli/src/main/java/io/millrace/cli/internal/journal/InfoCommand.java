package io.millrace.cli.internal.journal;

import io.millrace.cli.internal.terminal.ExitCodes;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.engine.internal.durable.format.PipelineDescription;
import io.millrace.engine.internal.durable.format.PipelineVersion;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.journal.internal.JournalFolder;
import io.millrace.journal.internal.LogSnapshot;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code millrace journal info}. */
@Command(name = "info", description = "Show a journal's entries, checkpoints and versions of the pipeline.")
final class InfoCommand implements Callable<Integer> {
    private final Terminal terminal;

    @Parameters(paramLabel = "DIR", description = "The journal's folder.")
    private Path path = Path.of("");

    InfoCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws IOException {
        JournalFolder folder = JournalFolder.open(path);
        LogSnapshot log = LogSnapshot.of(folder);
        VersionHistory history = VersionHistory.read(folder);
        List<Long> segments = folder.segments();
        List<String> lines = new ArrayList<>();
        lines.add("journal " + path);
        lines.add(
                log.end().segment() == 0
                        ? "  no entries"
                        : "  sequences " + log.firstSequence() + " to "
                                + log.end().sequence() + ", journaled from " + JournalCommand.format(log.firstTimeNs())
                                + " to " + JournalCommand.format(log.end().timeNs()));
        lines.add("  known to be on disk up to sequence " + Math.max(0, log.forcedSequence()));
        lines.add("  " + segments.size() + (segments.size() == 1 ? " segment of " : " segments of ")
                + segments.stream()
                        .mapToLong(number -> folder.segmentFile(number).toFile().length())
                        .sum() + " bytes");
        for (JournalFolder.CheckpointName name : folder.checkpoints()) {
            lines.add("  checkpoint at sequence " + name.sequence() + " by version " + name.version() + ", "
                    + folder.checkpointFile(name).toFile().length() + " bytes");
        }
        history.versions().forEach(version -> describe(version, lines));
        terminal.print(String.join("\n", lines));
        return ExitCodes.SUCCESS;
    }

    private static void describe(PipelineVersion version, List<String> lines) {
        PipelineDescription pipeline = version.pipeline();
        lines.add("");
        lines.add("version " + version.number() + " of '" + pipeline.name() + "'"
                + (pipeline.label().isEmpty() ? "" : " (" + pipeline.label() + ")") + ", fingerprint "
                + pipeline.fingerprint() + ", started " + JournalCommand.format(version.timeNs()));
        version.skips().forEach(skip -> lines.add("  skips sequence " + skip));
        version.openings()
                .positions()
                .keySet()
                .forEach(sink -> lines.add("  opened the output of " + sink + " after sequence "
                        + version.openings().sequence()));
        if (version.takesOverAt() == 0) {
            return;
        }
        lines.add("  gives the outputs from sequence " + version.takesOverAt() + " on"
                + (version.base() != null && version.base().version() == version.number()
                        ? ", with rebuilt state"
                        : ""));
        version.dropped().forEach(step -> lines.add("  dropped the state of " + step));
        pipeline.queries()
                .forEach(query -> lines.add(
                        "  query: " + String.join("\n         ", query.lines().toList())));
        pipeline.inputs()
                .forEach(input -> lines.add(
                        "  input " + input.name() + ": " + input.detail() + "\n    (" + input.schema() + ")"));
        pipeline.steps()
                .forEach(step -> lines.add("  step " + step.name() + " <- " + String.join(", ", step.upstream()) + ": "
                        + step.definition()));
        pipeline.sinks()
                .forEach(sink -> lines.add(
                        "  sink " + sink.name() + " <- " + sink.upstream() + "\n    (" + sink.schema() + ")"));
    }
}
