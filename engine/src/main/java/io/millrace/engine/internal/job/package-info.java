/** Jobs, their threads and their publishers. Not public API. */
@NullMarked
package io.millrace.engine.internal.job;

import org.jspecify.annotations.NullMarked;
