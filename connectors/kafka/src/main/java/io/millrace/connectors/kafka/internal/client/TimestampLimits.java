package io.millrace.connectors.kafka.internal.client;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.UnsupportedVersionException;

/** How far from the broker's clock a topic lets a timestamp be, before it refuses the message, or deletes or compacts it for its age. */
public record TimestampLimits(Limit past, Limit future) {
    private static final long HOUR_MS = 3_600_000;

    /** Before Kafka 3.6, one setting stood for both directions. */
    private static final String EITHER_WAY = "message.timestamp.difference.max.ms";

    /** A distance from the clock, and how a user lifts it, for a message. */
    public record Limit(long ms, String fix) {}

    /** A client that may not read the topic's settings takes an hour each way. */
    public static TimestampLimits of(TopicAddress topic) throws IOException {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic.name());
        Admin admin = null;
        try {
            admin = KafkaClients.admin(topic.servers(), topic.settings());
            return of(Objects.requireNonNull(
                    admin.describeConfigs(Set.of(resource)).all().get().get(resource)));
        } catch (ExecutionException | InterruptedException | KafkaException e) {
            if (!KafkaErrors.has(e, List.of(AuthorizationException.class, UnsupportedVersionException.class))) {
                throw KafkaErrors.of(topic, e);
            }
            Limit assumed = new Limit(HOUR_MS, "give the client DescribeConfigs on the topic, so that it can tell");
            return new TimestampLimits(assumed, assumed);
        } finally {
            KafkaClients.close(admin, null, null);
        }
    }

    private static TimestampLimits of(Config config) {
        Limit none = new Limit(Long.MAX_VALUE, "");
        if (valueOf(config, "message.timestamp.type").equals("LogAppendTime")) {
            return new TimestampLimits(none, none);
        }
        String policy = valueOf(config, "cleanup.policy");
        List<String> ofThePast = new ArrayList<>(List.of("message.timestamp.before.max.ms", EITHER_WAY));
        if (policy.contains("delete")) {
            ofThePast.add("retention.ms");
        }
        Limit past = least(config, ofThePast, none);
        // It promises readers each message for so long, and counts from the timestamp.
        Limit lag = least(config, List.of("min.compaction.lag.ms"), none);
        return new TimestampLimits(
                policy.contains("compact") && lag.ms > 0 && lag.ms < past.ms ? lag : past,
                least(config, List.of("message.timestamp.after.max.ms", EITHER_WAY), none));
    }

    /** A negative value sets no limit. */
    private static Limit least(Config config, List<String> names, Limit otherwise) {
        return names.stream()
                .filter(name -> valueOf(config, name).matches("[0-9]{1,18}"))
                .map(name -> new Limit(
                        Long.parseLong(valueOf(config, name)),
                        "raise the topic's " + name + " from " + valueOf(config, name)))
                .min(Comparator.comparingLong(Limit::ms))
                .orElse(otherwise);
    }

    private static String valueOf(Config config, String name) {
        return Optional.ofNullable(config.get(name)).map(ConfigEntry::value).orElse("");
    }
}
