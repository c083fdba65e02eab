/** The threads that read a job's sources. */
@NullMarked
package io.millrace.engine.internal.source;

import org.jspecify.annotations.NullMarked;
