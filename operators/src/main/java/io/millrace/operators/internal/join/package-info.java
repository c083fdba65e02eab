/** Interval, as-of and lookup joins. Not public API. */
@NullMarked
package io.millrace.operators.internal.join;

import org.jspecify.annotations.NullMarked;
