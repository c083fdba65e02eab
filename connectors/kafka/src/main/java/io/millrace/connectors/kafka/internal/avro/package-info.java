/** Avro values, and the registry of their schemas. */
@NullMarked
package io.millrace.connectors.kafka.internal.avro;

import org.jspecify.annotations.NullMarked;
