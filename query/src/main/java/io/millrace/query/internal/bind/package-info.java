/** The binder, or semantic analysis: it resolves names and functions, and checks types. */
@NullMarked
package io.millrace.query.internal.bind;

import org.jspecify.annotations.NullMarked;
