/** W1 from one topic to another, in Millrace and in Kafka Streams. */
@NullMarked
package io.millrace.bench.kafka;

import org.jspecify.annotations.NullMarked;
