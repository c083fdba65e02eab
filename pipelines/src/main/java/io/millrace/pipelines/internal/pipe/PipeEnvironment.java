package io.millrace.pipelines.internal.pipe;

import io.millrace.pipelines.internal.flow.NodeSettings;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * What a query or a pipe is run in.
 *
 * @param inputs the sources that have been given names, which count in any letter case
 * @param output the sink for rows that have no redirect; with no target, they are only shown
 * @param resolver turns a path as it was written into one that names the same from anywhere
 * @param namesPaths whether a name in SQL that is no input and no variable is a path
 */
public record PipeEnvironment(
        Map<String, NodeSettings> inputs,
        NodeSettings output,
        Variables variables,
        UnaryOperator<String> resolver,
        boolean namesPaths) {
    /** The name of an input whose settings are those of the first source, which then needs no path of its own. */
    public static final String UNNAMED = "";

    PipeEnvironment with(Variables others) {
        return new PipeEnvironment(inputs, output, others, resolver, namesPaths);
    }
}
