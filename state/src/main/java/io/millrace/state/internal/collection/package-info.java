/** Off-heap blobs, lists, sorted bags and timers. */
@NullMarked
package io.millrace.state.internal.collection;

import org.jspecify.annotations.NullMarked;
