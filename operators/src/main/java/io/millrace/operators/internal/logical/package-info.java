/** The one form in which state is read out and loaded, whatever its layout: keys, each with named values. Not public API. */
@NullMarked
package io.millrace.operators.internal.logical;

import org.jspecify.annotations.NullMarked;
