/** The operators that have no keys. */
@NullMarked
package io.millrace.operators.internal.transform;

import org.jspecify.annotations.NullMarked;
