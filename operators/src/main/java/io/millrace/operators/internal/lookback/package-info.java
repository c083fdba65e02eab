/** Aggregates over a key's recent rows, answered for every row. */
@NullMarked
package io.millrace.operators.internal.lookback;

import org.jspecify.annotations.NullMarked;
