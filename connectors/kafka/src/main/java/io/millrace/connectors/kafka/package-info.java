/** Kafka topics as a pipeline's inputs and outputs. */
@NullMarked
package io.millrace.connectors.kafka;

import org.jspecify.annotations.NullMarked;
