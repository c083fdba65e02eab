/** Finds, by meaning and never by place, which saved state serves which step of a changed pipeline, and what a rebuild needs. */
@NullMarked
package io.millrace.engine.internal.durable.match;

import org.jspecify.annotations.NullMarked;
