package io.millrace.engine.internal.graph;

import java.util.List;

/**
 * What tells one version of a pipeline from another, beside its graph.
 *
 * @param label the user's own name for the version, or an empty string
 * @param queries the text of each query in it
 * @param functions the classes of the user's functions
 */
public record CodeVersion(String label, List<String> queries, List<Class<?>> functions) {}
