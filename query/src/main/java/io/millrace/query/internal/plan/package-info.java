/** Turns a checked script into the engine's steps. */
@NullMarked
package io.millrace.query.internal.plan;

import org.jspecify.annotations.NullMarked;
