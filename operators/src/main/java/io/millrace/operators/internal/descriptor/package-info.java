/** The parts that specs are made of: windows, states, joins and layouts. */
@NullMarked
package io.millrace.operators.internal.descriptor;

import org.jspecify.annotations.NullMarked;
