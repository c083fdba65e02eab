/** What the time functions do for each row. */
@NullMarked
package io.millrace.query.internal.runtime.time;

import org.jspecify.annotations.NullMarked;
