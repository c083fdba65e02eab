/** The base of the compiled keyed steps, and the time to live of their keys. */
@NullMarked
package io.millrace.operators.internal.keyedstate;

import org.jspecify.annotations.NullMarked;
