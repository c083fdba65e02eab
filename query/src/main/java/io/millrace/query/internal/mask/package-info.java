/** Rewrites a query's text so that it holds no clear value of a masked field. */
@NullMarked
package io.millrace.query.internal.mask;

import org.jspecify.annotations.NullMarked;
