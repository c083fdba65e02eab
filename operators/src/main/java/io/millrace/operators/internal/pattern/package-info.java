/** The operator that matches row patterns. Not public API. */
@NullMarked
package io.millrace.operators.internal.pattern;

import org.jspecify.annotations.NullMarked;
