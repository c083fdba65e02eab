/** Pipelines written by hand, as fast as we can make them, that keep Millrace's guarantees. One thread owns each. */
@NullMarked
package io.millrace.bench.guarded;

import org.jspecify.annotations.NullMarked;
