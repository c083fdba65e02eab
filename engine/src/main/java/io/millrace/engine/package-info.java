/** Build a {@link io.millrace.engine.Pipeline}, start it as a {@link io.millrace.engine.Job}, and publish rows to it. */
@NullMarked
package io.millrace.engine;

import org.jspecify.annotations.NullMarked;
