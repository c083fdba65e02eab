package io.millrace.connectors.kafka.internal;

import java.io.IOException;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;

/** The clients of a source that is open, and the topic as they found it. One thread at a time may use its consumer. */
final class Session {
    private final Cluster cluster;
    private final Cluster.Extent extent;
    private final Watcher watcher = new Watcher();
    private volatile KafkaConsumer<byte[], byte[]> consumer;

    private Session(Topic topic, Cluster cluster) throws IOException {
        this.cluster = cluster;
        this.extent = cluster.firstExtent();
        this.consumer = Clients.consumer(topic, null);
    }

    static Session open(Topic topic) throws IOException {
        Cluster cluster = new Cluster(topic);
        try {
            Session session = new Session(topic, cluster);
            session.watcher.start(cluster, topic);
            return session;
        } catch (IOException | KafkaException e) {
            cluster.close();
            throw e instanceof IOException worded ? worded : Errors.of(topic, e);
        }
    }

    Cluster cluster() {
        return cluster;
    }

    Cluster.Extent extent() {
        return extent;
    }

    Watcher watcher() {
        return watcher;
    }

    KafkaConsumer<byte[], byte[]> consumer() {
        return consumer;
    }

    /** Replaces one that has read, since that never forgets the highest epoch that it has seen. */
    KafkaConsumer<byte[], byte[]> unusedConsumer(Topic topic) throws IOException {
        KafkaConsumer<byte[], byte[]> old = consumer;
        if (!old.assignment().isEmpty()) {
            try {
                consumer = Clients.consumer(topic, null);
            } catch (KafkaException e) {
                throw Errors.of(topic, e);
            }
            Clients.close(null, old, null);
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
