/** The events of each workload, and its right answers by slow and obvious code. Every engine gets the same. */
@NullMarked
package io.millrace.bench.workload;

import org.jspecify.annotations.NullMarked;
