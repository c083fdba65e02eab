/** A job's state, failures, threads and retries. */
@NullMarked
package io.millrace.engine.internal.lifecycle;

import org.jspecify.annotations.NullMarked;
