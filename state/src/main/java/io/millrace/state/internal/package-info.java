/** Paged off-heap maps, blobs and timers, and their copy-on-write snapshots. Not part of the public API. */
@NullMarked
package io.millrace.state.internal;

import org.jspecify.annotations.NullMarked;
