/** Paged off-heap memory, and its copy-on-write snapshots. */
@NullMarked
package io.millrace.state.internal;

import org.jspecify.annotations.NullMarked;
