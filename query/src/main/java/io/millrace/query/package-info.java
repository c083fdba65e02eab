/** Streaming SQL. Start at {@link io.millrace.query.Query}. */
@NullMarked
package io.millrace.query;

import org.jspecify.annotations.NullMarked;
