/** Maps from a row's key fields to off-heap state. Not public API. */
@NullMarked
package io.millrace.operators.internal.key;

import org.jspecify.annotations.NullMarked;
