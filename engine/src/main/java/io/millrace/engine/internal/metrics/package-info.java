/** What a job counts and samples as it runs, and the ways to read it. */
@NullMarked
package io.millrace.engine.internal.metrics;

import org.jspecify.annotations.NullMarked;
