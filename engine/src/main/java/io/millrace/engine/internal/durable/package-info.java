/** A live job's journal: recording, checkpoints and recovery. Only this package and those in it use the optional journal module. */
@NullMarked
package io.millrace.engine.internal.durable;

import org.jspecify.annotations.NullMarked;
