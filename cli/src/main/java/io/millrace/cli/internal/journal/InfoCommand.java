package io.millrace.cli.internal.journal;

import io.millrace.cli.internal.terminal.ExitCodes;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.engine.tooling.JournalReader;
import io.millrace.engine.tooling.PipelineDescription;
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
        JournalReader journal = JournalReader.of(path);
        JournalReader.Summary summary = journal.summary();
        List<String> lines = new ArrayList<>();
        lines.add("journal " + path);
        lines.add(
                summary.isEmpty()
                        ? "  no entries"
                        : "  sequences " + summary.firstSequence() + " to " + summary.lastSequence()
                                + ", journaled from " + summary.firstTime() + " to " + summary.lastTime());
        lines.add("  known to be on disk up to sequence " + summary.forcedSequence());
        lines.add("  " + summary.segments() + (summary.segments() == 1 ? " segment of " : " segments of ")
                + summary.segmentBytes() + " bytes");
        for (JournalReader.CheckpointFile file : summary.checkpoints()) {
            lines.add("  checkpoint at sequence " + file.sequence() + " by version " + file.version() + ", "
                    + file.bytes() + " bytes");
        }
        journal.versions().forEach(version -> describe(version, lines));
        terminal.print(String.join("\n", lines));
        return ExitCodes.SUCCESS;
    }

    private static void describe(JournalReader.Version version, List<String> lines) {
        PipelineDescription pipeline = version.pipeline();
        lines.add("");
        lines.add("version " + version.number() + " of '" + pipeline.name() + "'"
                + (pipeline.label().isEmpty() ? "" : " (" + pipeline.label() + ")") + ", fingerprint "
                + pipeline.fingerprint() + ", started " + version.started());
        version.skips().forEach(skip -> lines.add("  skips sequence " + skip));
        version.openedSinks()
                .forEach(sink ->
                        lines.add("  opened the output of " + sink + " after sequence " + version.openedAfter()));
        if (version.takesOverAt() == 0) {
            return;
        }
        lines.add("  gives the outputs from sequence " + version.takesOverAt() + " on"
                + (version.isRebuilt() ? ", with rebuilt state" : ""));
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
