package io.millrace.connectors.kafka.internal.debezium;

import java.io.IOException;
import java.time.Instant;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** What a job has read of a topic before a message, or has yet to. The source's thread owns it. */
public interface EarlierMessages {
    /** Whether a journal has had this run go on in the partition from past its first offset. */
    boolean wasResumedPastStart(int partition);

    /** The message before this one in its partition, if the broker still has one close by. */
    Optional<ConsumerRecord<byte[], byte[]>> before(ConsumerRecord<byte[], byte[]> message) throws IOException;

    /** Whether the job's part of any partition begins before this time. */
    boolean hasOlderThan(Instant time) throws IOException;
}
