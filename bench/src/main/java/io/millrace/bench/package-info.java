/** Benchmarks. They use the public API only. */
@NullMarked
package io.millrace.bench;

import org.jspecify.annotations.NullMarked;
