/** The roster of other engines, and the plumbing that they share. */
@NullMarked
package io.millrace.bench.peers;

import org.jspecify.annotations.NullMarked;
