/** Compiles typed expressions to JVM classes. */
@NullMarked
package io.millrace.query.internal.codegen;

import org.jspecify.annotations.NullMarked;
