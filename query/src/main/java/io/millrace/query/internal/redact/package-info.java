/** Keeps what may be secret out of a query's errors. */
@NullMarked
package io.millrace.query.internal.redact;

import org.jspecify.annotations.NullMarked;
