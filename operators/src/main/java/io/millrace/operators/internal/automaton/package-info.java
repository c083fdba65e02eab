/** Row patterns as data: their syntax, their automata, and the values that they read. Not public API. */
@NullMarked
package io.millrace.operators.internal.automaton;

import org.jspecify.annotations.NullMarked;
