/** The pipe language: its syntax, and the flow that a pipe stands for. */
@NullMarked
package io.millrace.query.internal.pipe;

import org.jspecify.annotations.NullMarked;
