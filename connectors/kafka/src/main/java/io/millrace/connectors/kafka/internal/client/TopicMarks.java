package io.millrace.connectors.kafka.internal.client;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupAuthorizationException;

/**
 * Marks on a topic. Each is a group of that name with an offset in the first partition, which the broker drops with the topic. A client that may
 * not use those groups does without, and warns. Any thread may use it.
 */
public record TopicMarks(TopicAddress topic) {
    /** The name with the prefix that the user has given all of a sink's ids. */
    public String prefixed(String name) {
        String prefix = topic.settings().values().get("transactional.id");
        return prefix == null ? name : prefix + "-" + name;
    }

    public void leave(Set<String> marks, long offset) throws IOException {
        withAdmin(admin -> {
            for (String mark : marks) {
                admin.alterConsumerGroupOffsets(prefixed(mark), Map.of(first(), new OffsetAndMetadata(offset)))
                        .all()
                        .get();
            }
            return true;
        });
    }

    /** Whether it has one of them, and any message. */
    public boolean hasRowsOf(Set<String> marks) throws IOException {
        boolean isMarked = withAdmin(admin -> {
            for (String mark : marks) {
                if (admin.listConsumerGroupOffsets(prefixed(mark))
                                .partitionsToOffsetAndMetadata()
                                .get()
                                .get(first())
                        != null) {
                    return true;
                }
            }
            return false;
        });
        if (!isMarked) {
            return false;
        }
        try (ClusterClient cluster = new ClusterClient(topic)) {
            return cluster.hasMessages();
        }
    }

    private interface Request {
        boolean send(Admin admin) throws ExecutionException, InterruptedException;
    }

    private TopicPartition first() {
        return new TopicPartition(topic.name(), 0);
    }

    private boolean withAdmin(Request request) throws IOException {
        Admin admin = null;
        try {
            admin = KafkaClients.admin(topic.servers(), topic.settings());
            return request.send(admin);
        } catch (ExecutionException | InterruptedException | KafkaException e) {
            if (!KafkaErrors.has(e, List.of(GroupAuthorizationException.class))) {
                throw KafkaErrors.of(topic, e);
            }
            TopicAddress.LOG.log(
                    System.Logger.Level.WARNING,
                    "nothing tells whether a new journal would repeat rows in " + topic
                            + ": give the client Read on the groups that start with '" + prefixed("millrace-") + "'");
            return false;
        } finally {
            KafkaClients.close(admin, null, null);
        }
    }
}
