/** What a job's threads share, and what each stage knows of the entry at hand. */
@NullMarked
package io.millrace.engine.internal.context;

import org.jspecify.annotations.NullMarked;
