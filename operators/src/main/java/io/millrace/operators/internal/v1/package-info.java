/** Read-only decoders of layout version 1, for the operators that have left it. Their offsets and field orders never change. Not public API. */
@NullMarked
package io.millrace.operators.internal.v1;

import org.jspecify.annotations.NullMarked;
