/** Kafka's clients: how they are made, what they ask a cluster, and what their errors mean. */
@NullMarked
package io.millrace.connectors.kafka.internal.client;

import org.jspecify.annotations.NullMarked;
