/** Puts a live job's rows, ticks and replies into one order for its runner. */
@NullMarked
package io.millrace.engine.internal.sequence;

import org.jspecify.annotations.NullMarked;
