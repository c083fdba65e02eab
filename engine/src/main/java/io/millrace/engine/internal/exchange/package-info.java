/**
 * Carries a stage's work to the next, directly or through parallel workers.
 *
 * <p>The earlier stage writes a script of all that crosses the exchange, in the order in which one thread would have done it. For work
 * that it gave to workers, the script says whose results come next. The later stage plays the script back, so no schedule of the
 * threads can change what an operator sees.
 */
@NullMarked
package io.millrace.engine.internal.exchange;

import org.jspecify.annotations.NullMarked;
