/** Off-heap hash tables. */
@NullMarked
package io.millrace.state.internal.map;

import org.jspecify.annotations.NullMarked;
