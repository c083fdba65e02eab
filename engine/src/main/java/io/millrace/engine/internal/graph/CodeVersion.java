package io.millrace.engine.internal.graph;

import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.engine.tooling.ReferenceFile;
import java.util.List;

/**
 * What tells one version of a pipeline from another, beside its graph.
 *
 * @param label the user's own name for the version, or an empty string
 * @param queries the text of each query in it
 * @param functions the classes of the user's functions
 */
public record CodeVersion(
        String label, List<String> queries, List<Class<?>> functions, List<ReferenceFile> files, Replanner replanner) {
    /** Plans a recorded pipeline again from its query. Format version 1 has no other record of what its steps mean. */
    @FunctionalInterface
    public interface Replanner {
        /** None if the query is not one of this front end's, or can't be planned on its own. */
        List<Node> nodesOf(PipelineDescription recorded);
    }
}
