/** Flink's entries. */
@NullMarked
package io.millrace.bench.peers.flink;

import org.jspecify.annotations.NullMarked;
