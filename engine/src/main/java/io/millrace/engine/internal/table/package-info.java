/** Checks a table's keys as its source is read. */
@NullMarked
package io.millrace.engine.internal.table;

import org.jspecify.annotations.NullMarked;
