/** Journaling, checkpoints, recovery and replay. It alone uses the optional journal module. */
@NullMarked
package io.millrace.engine.internal.durable;

import org.jspecify.annotations.NullMarked;
