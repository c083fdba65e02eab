package io.millrace.cli.internal.journal;

import io.millrace.cli.internal.terminal.ExitCodes;
import io.millrace.cli.internal.terminal.ProgressLine;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.engine.Explainer;
import io.millrace.engine.Explanation;
import io.millrace.engine.Pipeline;
import io.millrace.engine.tooling.JournalReader;
import io.millrace.pipelines.internal.UsageException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code millrace journal why}. */
@Command(
        name = "why",
        description = "Show what the pipeline made of one row: its rules, its values, and the rows behind them.")
final class WhyCommand implements Callable<Integer> {
    private final Terminal terminal;

    @Parameters(paramLabel = "DIR", description = "The journal's folder.")
    private Path path = Path.of("");

    @Option(
            names = "--at",
            paramLabel = "SEQ",
            description = "The row's sequence, as a check, a dead letter or 'replay --ids' gives it.")
    private @Nullable Long at;

    @Option(
            names = "--id",
            paramLabel = "N",
            description = "The row behind the output that has this id and that sequence.")
    private @Nullable Long id;

    @Option(names = "--sink", paramLabel = "NAME", description = "That output's sink, where there are several.")
    private @Nullable String sink;

    @Option(
            names = "--request",
            paramLabel = "ID",
            description = "In place of --at, the request id of the row's check.")
    private @Nullable String request;

    @Option(
            names = "--rows",
            paramLabel = "N",
            description = "List up to this many rows behind each value. Default: " + Explainer.DEFAULT_ROWS + ".")
    private int rows = Explainer.DEFAULT_ROWS;

    @Option(names = "--json", description = "Print one line of JSON, for scripts.")
    private boolean isJson;

    @Mixin
    private final PipelineOptions pipelines = new PipelineOptions();

    WhyCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws Exception {
        if ((at == null) == (request == null)) {
            throw new UsageException("name one row: give either --at SEQ or --request ID");
        }
        if ((id != null && at == null) || (sink != null && id == null)) {
            throw new UsageException("an output is named by --at SEQ and --id N together, and perhaps --sink NAME");
        }
        if (rows < 0 || rows > Explainer.MAX_ROWS) {
            throw new UsageException("--rows can't be " + rows + ": give 0 to " + Explainer.MAX_ROWS);
        }
        Pipeline[] recorded = pipelines.recorded(JournalReader.of(path));
        Explanation explanation;
        try (ProgressLine line = new ProgressLine(terminal, false, System::nanoTime)) {
            Explainer explainer = Explainer.of(path).listing(rows).onProgress(line);
            explanation = at == null
                    ? explainer.request(Objects.requireNonNull(request), recorded)
                    : id == null ? explainer.row(at, recorded) : explainer.output(sink, at, id, recorded);
        }
        terminal.print(isJson ? ExplanationJson.of(explanation) : ExplanationText.of(explanation));
        return ExitCodes.SUCCESS;
    }
}
