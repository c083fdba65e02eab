/** Window operators. Not public API. */
@NullMarked
package io.millrace.operators.internal.window;

import org.jspecify.annotations.NullMarked;
