/** Holds the tests' reference for row patterns to Trino. */
@NullMarked
package io.millrace.bench.trino;

import org.jspecify.annotations.NullMarked;
