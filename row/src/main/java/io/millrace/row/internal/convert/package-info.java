/** Reads numbers, times and JSON from text, and writes them, with no garbage. */
@NullMarked
package io.millrace.row.internal.convert;

import org.jspecify.annotations.NullMarked;
