/** The off-heap state of the simple aggregates. */
@NullMarked
package io.millrace.operators.internal.accumulator;

import org.jspecify.annotations.NullMarked;
