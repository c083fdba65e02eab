/** The operator contract, and the stateless operators. Not public API. */
@NullMarked
package io.millrace.operators.internal;

import org.jspecify.annotations.NullMarked;
