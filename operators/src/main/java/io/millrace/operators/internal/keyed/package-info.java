/** Operators that keep state for each key, and have no window. */
@NullMarked
package io.millrace.operators.internal.keyed;

import org.jspecify.annotations.NullMarked;
