/** Turns text into a syntax tree that knows its place in the text. */
@NullMarked
package io.millrace.query.internal.syntax;

import org.jspecify.annotations.NullMarked;
