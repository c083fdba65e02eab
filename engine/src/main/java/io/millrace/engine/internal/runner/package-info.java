/** Runs operators over entries, with no thread, clock or journal of its own. Every mode hosts this runner. */
@NullMarked
package io.millrace.engine.internal.runner;

import org.jspecify.annotations.NullMarked;
