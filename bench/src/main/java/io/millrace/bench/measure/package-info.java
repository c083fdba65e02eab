/** The programs that take measurements, each in a JVM of its own. */
@NullMarked
package io.millrace.bench.measure;

import org.jspecify.annotations.NullMarked;
