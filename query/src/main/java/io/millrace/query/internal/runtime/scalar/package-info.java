/** What the scalar functions do for each row. Generated code calls the public methods here. */
@NullMarked
package io.millrace.query.internal.runtime.scalar;

import org.jspecify.annotations.NullMarked;
