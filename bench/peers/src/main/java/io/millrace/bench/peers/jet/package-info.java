/** Hazelcast Jet's entries. */
@NullMarked
package io.millrace.bench.peers.jet;

import org.jspecify.annotations.NullMarked;
