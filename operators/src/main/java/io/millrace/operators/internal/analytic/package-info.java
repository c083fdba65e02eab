/** The steps of SQL's analytic functions, which answer each row from those of its key before it. Not public API. */
@NullMarked
package io.millrace.operators.internal.analytic;

import org.jspecify.annotations.NullMarked;
