/** Loads checkpoints into a job, and plays journaled entries through it. */
@NullMarked
package io.millrace.engine.internal.durable.restore;

import org.jspecify.annotations.NullMarked;
