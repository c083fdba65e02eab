/** The two workloads of row patterns, in Millrace and as state machines by hand. */
@NullMarked
package io.millrace.bench.pattern;

import org.jspecify.annotations.NullMarked;
