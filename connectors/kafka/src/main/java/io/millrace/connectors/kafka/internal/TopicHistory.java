package io.millrace.connectors.kafka.internal;

import io.millrace.connectors.kafka.internal.client.ClusterClient;
import io.millrace.connectors.kafka.internal.client.TopicAddress;
import io.millrace.connectors.kafka.internal.debezium.EarlierMessages;
import java.io.IOException;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Asks the broker for what lies before a message, since a journal keeps only the offsets.
 *
 * @param starts where this run began in each partition
 * @param isResumed whether those came from a journal, which may have read all before them
 */
record TopicHistory(TopicAddress topic, ClusterClient cluster, Map<Integer, Long> starts, boolean isResumed)
        implements EarlierMessages {
    /** Enough to get past the markers of transactions, and what an aborted one has written. */
    private static final int LOOK_BACK_OFFSETS = 10_000;

    @Override
    public boolean wasResumedPastStart(int partition) {
        return isResumed && starts.getOrDefault(partition, 0L) > 0;
    }

    @Override
    public Optional<ConsumerRecord<byte[], byte[]>> before(ConsumerRecord<byte[], byte[]> message) throws IOException {
        ClusterClient.Extent now = cluster.extent();
        Map<Integer, Long> ends = new TreeMap<>(now.ends());
        ends.replaceAll((partition, end) -> partition == message.partition() ? message.offset() : 0);
        AtomicReference<@Nullable ConsumerRecord<byte[], byte[]>> last = new AtomicReference<>();
        new MessageSampler(
                        topic,
                        cluster,
                        starts,
                        new ClusterClient.Extent(now.identity(), ends, ends, now.epochs()),
                        false)
                .visitLast(LOOK_BACK_OFFSETS * ends.size(), last::set);
        return Optional.ofNullable(last.get());
    }

    @Override
    public boolean hasOlderThan(Instant time) throws IOException {
        return cluster.starts(time, cluster.extent()).entrySet().stream()
                .anyMatch(first -> first.getValue() > (isResumed ? 0 : starts.getOrDefault(first.getKey(), 0L)));
    }
}
