/** What the harness asks of an engine, whether Millrace, a peer or a hand-written floor. */
@NullMarked
package io.millrace.bench.contest;

import org.jspecify.annotations.NullMarked;
