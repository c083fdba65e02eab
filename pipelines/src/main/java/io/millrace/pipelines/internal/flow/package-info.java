/** The graph of nodes that pipes and pipeline files both become, and its translation, node by node, into SQL on the engine's graph. */
@NullMarked
package io.millrace.pipelines.internal.flow;

import org.jspecify.annotations.NullMarked;
