/** Numbers a job's entries, and drives the first stage with them. */
@NullMarked
package io.millrace.engine.internal.sequence;

import org.jspecify.annotations.NullMarked;
