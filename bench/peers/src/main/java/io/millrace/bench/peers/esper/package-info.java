/** Esper's entries. */
@NullMarked
package io.millrace.bench.peers.esper;

import org.jspecify.annotations.NullMarked;
