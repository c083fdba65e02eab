/** The harness: it starts the measuring JVMs in interleaved rounds, and writes the report. */
@NullMarked
package io.millrace.bench.report;

import org.jspecify.annotations.NullMarked;
