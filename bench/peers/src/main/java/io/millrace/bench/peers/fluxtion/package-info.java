/** Fluxtion's entries. */
@NullMarked
package io.millrace.bench.peers.fluxtion;

import org.jspecify.annotations.NullMarked;
