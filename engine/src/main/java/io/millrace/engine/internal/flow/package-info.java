/** A stage's single-threaded work: the sequence, and the operators that it drives. Not public API. */
@NullMarked
package io.millrace.engine.internal.flow;

import org.jspecify.annotations.NullMarked;
