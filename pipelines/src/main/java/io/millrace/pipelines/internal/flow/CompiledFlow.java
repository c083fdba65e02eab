package io.millrace.pipelines.internal.flow;

import io.millrace.engine.Pipeline;
import io.millrace.engine.Source;
import io.millrace.engine.internal.graph.Graph;
import java.io.Closeable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A flow on the engine's graph, as far as it has no errors. One thread owns it.
 *
 * @param graph that of the pipeline; empty if not even a source could be added
 * @param rows what each node gives, by its id, in the flow's order; for a sink, what it takes
 * @param unsound the nodes that have an error or follow one, whose fields may be right though their rows are not
 * @param opened the open sources, for a job to take over; whoever starts none closes them
 */
public record CompiledFlow(
        Flow flow,
        Pipeline pipeline,
        Optional<Graph> graph,
        Map<String, NodeOutput> rows,
        Set<String> unsound,
        List<Source> opened) {
    /** A handle that closes every source which was opened. */
    public Closeable sources() {
        return () -> {
            for (Source source : opened) {
                source.close();
            }
        };
    }

    /** The id of the node that a step belongs to. The steps for late and bad rows belong to none. */
    public static String nodeOf(String step) {
        return step.replaceFirst("/.*", "");
    }
}
