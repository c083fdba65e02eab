/** Aggregates over off-heap accumulators. Not public API. */
@NullMarked
package io.millrace.operators.internal.aggregate;

import org.jspecify.annotations.NullMarked;
