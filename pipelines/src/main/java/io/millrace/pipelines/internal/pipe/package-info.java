/** The pipe language: its syntax, and the flow that a pipe stands for. */
@NullMarked
package io.millrace.pipelines.internal.pipe;

import org.jspecify.annotations.NullMarked;
