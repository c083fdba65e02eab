package io.millrace.pipelines;

import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.pipelines.internal.QueryFiles;
import io.millrace.pipelines.internal.host.ParsedPipeline;
import io.millrace.row.diagnostic.Wording;
import java.io.IOException;
import java.nio.file.Path;

/**
 * A pipeline as text: a pipe, SQL over paths, or a pipeline file. Immutable; any thread may use it, for any number of jobs. Only Millrace
 * implements it.
 *
 * <pre>{@code
 * PipelineDefinition large = PipelineDefinition.parse("cat trades.csv | grep [.size >= 500] > large.jsonl");
 * try (Job job = large.start(PipelineContext.defaults(), JobOptions.staged())) {
 *     job.awaitEnd();
 * }
 * }</pre>
 *
 * <p>An error in the text or its settings throws {@link IllegalArgumentException}, whose message shows the place.
 */
public interface PipelineDefinition {
    /** One pipe after any lets, or SQL in which FROM names a path or an address in backticks. */
    static PipelineDefinition parse(String text) {
        return ParsedPipeline.ofText(text);
    }

    /** A {@code NAME.millrace.json} or {@code NAME.typestream.json}, in UTF-8. Its relative paths start in the context's working folder. */
    static PipelineDefinition read(Path file) throws IOException {
        ParsedPipeline pipeline = ParsedPipeline.ofFile(file.toString(), QueryFiles.read(file));
        pipeline.requireValid(Wording.JAVA);
        return pipeline;
    }

    /** The name in its file, or else {@code pipe} or {@code query}. */
    String name();

    /**
     * Opens the sources, checks the pipeline against their fields, and starts a job. To learn its fields, an empty topic waits for a message.
     * With a journal, it goes on where the last job of this definition stopped, also one of {@code millrace run} for a pipe or a file.
     *
     * @throws IOException if a source can't be read; the message is fit to show to a user
     */
    Job start(PipelineContext context, JobOptions options) throws IOException;

    /** The plan that {@link #start} would run. It opens the sources and closes them again, and writes nothing. */
    String explain(PipelineContext context, JobOptions options) throws IOException;
}
