/** The snapshot, the stream, the slot, and the position in them. */
@NullMarked
package io.millrace.connectors.postgres.internal.capture;

import org.jspecify.annotations.NullMarked;
