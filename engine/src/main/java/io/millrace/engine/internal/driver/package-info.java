/** The threads that run a job: its callers' (inline), or its own behind rings (staged). */
@NullMarked
package io.millrace.engine.internal.driver;

import org.jspecify.annotations.NullMarked;
