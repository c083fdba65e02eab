/** What the engine stores in a journal's files: pipeline versions, checkpoints and entries. */
@NullMarked
package io.millrace.engine.internal.durable.format;

import org.jspecify.annotations.NullMarked;
