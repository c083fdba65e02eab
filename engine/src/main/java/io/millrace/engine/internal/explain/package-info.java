/** Says what each step made of one row, and which other rows went into that. */
@NullMarked
package io.millrace.engine.internal.explain;

import org.jspecify.annotations.NullMarked;
