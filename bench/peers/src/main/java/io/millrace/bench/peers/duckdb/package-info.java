/** DuckDB, which the command line is compared with. */
@NullMarked
package io.millrace.bench.peers.duckdb;

import org.jspecify.annotations.NullMarked;
