/** Operators as data: what each step is, before it has a job or a thread. Not public API. */
@NullMarked
package io.millrace.operators.internal.spec;

import org.jspecify.annotations.NullMarked;
