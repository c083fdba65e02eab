/** The entries of a job's sequence. */
@NullMarked
package io.millrace.engine.internal.entry;

import org.jspecify.annotations.NullMarked;
