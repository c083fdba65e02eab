/** Keeps the clear values of masked fields out of a job. */
@NullMarked
package io.millrace.engine.internal.mask;

import org.jspecify.annotations.NullMarked;
