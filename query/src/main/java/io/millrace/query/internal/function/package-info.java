/** The built-in functions: what each is called, what the manual says of it, and the term that a call of it gives. */
@NullMarked
package io.millrace.query.internal.function;

import org.jspecify.annotations.NullMarked;
