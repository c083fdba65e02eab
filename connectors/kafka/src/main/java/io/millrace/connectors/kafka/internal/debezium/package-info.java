/** Debezium's change events, in JSON and Avro, as the changes of a table. */
@NullMarked
package io.millrace.connectors.kafka.internal.debezium;

import org.jspecify.annotations.NullMarked;
