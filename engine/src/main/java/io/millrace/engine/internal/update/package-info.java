/** Replaces a running job's pipeline. */
@NullMarked
package io.millrace.engine.internal.update;

import org.jspecify.annotations.NullMarked;
