/** Change capture, against Debezium's embedded engine. */
@NullMarked
package io.millrace.bench.postgres;

import org.jspecify.annotations.NullMarked;
