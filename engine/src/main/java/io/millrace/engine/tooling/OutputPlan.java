package io.millrace.engine.tooling;

import io.millrace.engine.DurableSink;
import io.millrace.engine.InvalidPipelineException;
import io.millrace.engine.JournalOptions;
import io.millrace.engine.internal.durable.OutputLosses;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.job.Journals;
import io.millrace.row.diagnostic.Diagnostic;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** What a start would do to the outputs that a pipeline's sinks have. It needs the {@code millrace-journal} artifact. Any thread may use it. */
public final class OutputPlan {
    private OutputPlan() {}

    /**
     * Each {@linkplain DurableSink#lossAt loss} that the start refuses without {@link JournalOptions#allowLoss}, such as a file that it would
     * replace. It takes no lock, writes nothing, and works while the old job runs.
     *
     * @param journal need not be there yet
     * @param renames as for {@link JournalOptions#rename}, by the old name
     * @throws InvalidPipelineException if a sink could not be opened at all
     */
    public static List<String> losses(Path journal, PipelineGraph graph, Map<String, String> renames) {
        Journals.requireModule();
        return OutputLosses.preview(journal, (Graph) graph, renames).stream()
                .map(Diagnostic::message)
                .toList();
    }
}
