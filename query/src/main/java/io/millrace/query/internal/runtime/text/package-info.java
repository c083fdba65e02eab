/** What the text functions do for each row. */
@NullMarked
package io.millrace.query.internal.runtime.text;

import org.jspecify.annotations.NullMarked;
