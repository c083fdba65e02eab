/** Explains a row of a job's journal. */
@NullMarked
package io.millrace.server.internal.why;

import org.jspecify.annotations.NullMarked;
