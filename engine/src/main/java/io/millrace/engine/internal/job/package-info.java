/** A running job, put together from its driver, sources and publishers. */
@NullMarked
package io.millrace.engine.internal.job;

import org.jspecify.annotations.NullMarked;
