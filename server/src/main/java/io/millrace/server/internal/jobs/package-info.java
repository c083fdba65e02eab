/** The scheduler, which runs each named pipeline as a journaled job, and what can be seen of those jobs. */
@NullMarked
package io.millrace.server.internal.jobs;

import org.jspecify.annotations.NullMarked;
