package io.millrace.connectors.kafka.internal.client;

import io.millrace.engine.ClientSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.common.KafkaException;

/** Asks a cluster what topics it has. Any thread may use it. */
public final class TopicList {
    private TopicList() {}

    /** Sorted, and without the cluster's own. It keeps no connection, and a failure's message is fit to show to a user. */
    public static List<String> list(String servers, ClientSettings settings, Duration timeout) throws IOException {
        try {
            TopicAddress.checkServers(servers);
        } catch (IllegalArgumentException e) {
            throw new IOException(e.getMessage(), e);
        }
        ListTopicsOptions options =
                new ListTopicsOptions().timeoutMs((int) Math.min(timeout.toMillis(), Integer.MAX_VALUE));
        Admin admin = null;
        try {
            admin = KafkaClients.admin(servers, settings);
            return admin.listTopics(options).names().get().stream().sorted().toList();
        } catch (KafkaException | ExecutionException | InterruptedException e) {
            throw KafkaErrors.of("kafka://" + servers, settings, e);
        } finally {
            KafkaClients.close(admin, null, null);
        }
    }
}
