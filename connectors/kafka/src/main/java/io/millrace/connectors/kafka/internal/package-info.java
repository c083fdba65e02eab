/** Kafka's clients behind a source and a destination. */
@NullMarked
package io.millrace.connectors.kafka.internal;

import org.jspecify.annotations.NullMarked;
