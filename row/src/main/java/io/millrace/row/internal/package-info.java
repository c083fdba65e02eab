/** The byte layout behind rows. Not public API. */
@NullMarked
package io.millrace.row.internal;

import org.jspecify.annotations.NullMarked;
