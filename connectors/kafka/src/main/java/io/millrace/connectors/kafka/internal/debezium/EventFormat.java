package io.millrace.connectors.kafka.internal.debezium;

import java.io.IOException;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** How a topic's events are written. One thread at a time owns it. */
interface EventFormat {
    /** Throws {@link BadRowException} for a message that holds none. */
    ChangeEvent eventOf(ConsumerRecord<byte[], byte[]> message) throws IOException;

    /** The message's key as JSON, or else as any other bytes. */
    byte @Nullable [] keyOf(ConsumerRecord<byte[], byte[]> message) throws IOException;
}
