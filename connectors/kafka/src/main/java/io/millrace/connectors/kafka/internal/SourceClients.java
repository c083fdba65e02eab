package io.millrace.connectors.kafka.internal;

import io.millrace.connectors.kafka.internal.client.ClusterClient;
import io.millrace.connectors.kafka.internal.client.KafkaClients;
import io.millrace.connectors.kafka.internal.client.KafkaErrors;
import io.millrace.connectors.kafka.internal.client.TopicAddress;
import java.io.IOException;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;

/** The clients of a source that is open, and the topic as they found it. One thread at a time may use its consumer. */
final class SourceClients {
    private final ClusterClient cluster;
    private final ClusterClient.Extent extent;
    private final EndOffsetWatcher watcher = new EndOffsetWatcher();
    private volatile KafkaConsumer<byte[], byte[]> consumer;

    private SourceClients(TopicAddress topic, ClusterClient cluster) throws IOException {
        this.cluster = cluster;
        this.extent = cluster.firstExtent();
        this.consumer = KafkaClients.consumer(topic, null);
    }

    static SourceClients open(TopicAddress topic) throws IOException {
        ClusterClient cluster = new ClusterClient(topic);
        try {
            SourceClients session = new SourceClients(topic, cluster);
            session.watcher.start(cluster, topic);
            return session;
        } catch (IOException | KafkaException e) {
            cluster.close();
            throw e instanceof IOException worded ? worded : KafkaErrors.of(topic, e);
        }
    }

    ClusterClient cluster() {
        return cluster;
    }

    ClusterClient.Extent extent() {
        return extent;
    }

    EndOffsetWatcher watcher() {
        return watcher;
    }

    KafkaConsumer<byte[], byte[]> consumer() {
        return consumer;
    }

    /** Replaces one that has read, since that never forgets the highest epoch that it has seen. */
    KafkaConsumer<byte[], byte[]> unusedConsumer(TopicAddress topic) throws IOException {
        KafkaConsumer<byte[], byte[]> old = consumer;
        if (!old.assignment().isEmpty()) {
            try {
                consumer = KafkaClients.consumer(topic, null);
            } catch (KafkaException e) {
                throw KafkaErrors.of(topic, e);
            }
            KafkaClients.close(null, old, null);
        }
        return consumer;
    }

    /** For any thread: ends whatever the source's thread waits for. */
    void interrupt() {
        watcher.stop();
        consumer.wakeup();
        cluster.close();
    }
}
