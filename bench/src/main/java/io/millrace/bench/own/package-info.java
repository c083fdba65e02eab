/** The workloads in Millrace, through its public API and as a user would write them. */
@NullMarked
package io.millrace.bench.own;

import org.jspecify.annotations.NullMarked;
