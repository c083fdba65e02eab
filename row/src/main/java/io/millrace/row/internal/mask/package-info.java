/** Replaces masked fields' values with tokens. */
@NullMarked
package io.millrace.row.internal.mask;

import org.jspecify.annotations.NullMarked;
