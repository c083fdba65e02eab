package io.millrace.connectors.kafka.internal;

import java.io.IOException;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;

/** The clients of a source that is open, and the topic as they found it. */
record Session(Cluster cluster, Cluster.Extent extent, KafkaConsumer<byte[], byte[]> consumer, Watcher watcher) {
    static Session open(Topic topic) throws IOException {
        Cluster cluster = new Cluster(topic);
        try {
            Session session = new Session(cluster, cluster.firstExtent(), Clients.consumer(topic, null), new Watcher());
            session.watcher.start(cluster, topic);
            return session;
        } catch (IOException | KafkaException e) {
            cluster.close();
            throw e instanceof IOException worded ? worded : Errors.of(topic, e);
        }
    }

    /** For any thread: ends whatever the source's thread waits for. */
    void interrupt() {
        watcher.stop();
        consumer.wakeup();
        cluster.close();
    }
}
