/** Gives expressions their meaning: it resolves names and functions, and applies the rules of types. */
@NullMarked
package io.millrace.query.internal.bind;

import org.jspecify.annotations.NullMarked;
