/** Puts a pipeline together from inputs, queries, views and sinks. */
@NullMarked
package io.millrace.pipelines.internal.assembly;

import org.jspecify.annotations.NullMarked;
