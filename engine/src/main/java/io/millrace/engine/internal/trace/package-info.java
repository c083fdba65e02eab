/** Follows rows through the steps of a replay, so that each is known by the input's row that it comes of. */
@NullMarked
package io.millrace.engine.internal.trace;

import org.jspecify.annotations.NullMarked;
