/** Parses and formats numbers, times and JSON, with no garbage. */
@NullMarked
package io.millrace.row.internal.convert;

import org.jspecify.annotations.NullMarked;
