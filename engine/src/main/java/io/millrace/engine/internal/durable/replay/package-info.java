/** Replays, verifies and inspects a journal, apart from any live job. */
@NullMarked
package io.millrace.engine.internal.durable.replay;

import org.jspecify.annotations.NullMarked;
