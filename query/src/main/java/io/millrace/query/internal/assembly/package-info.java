/** Puts a pipeline together from inputs, queries, views and sinks. */
@NullMarked
package io.millrace.query.internal.assembly;

import org.jspecify.annotations.NullMarked;
