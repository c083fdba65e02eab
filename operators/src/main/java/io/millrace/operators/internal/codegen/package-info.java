/** Generates the class that runs one step. Not public API. */
@NullMarked
package io.millrace.operators.internal.codegen;

import org.jspecify.annotations.NullMarked;
