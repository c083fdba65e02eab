package io.millrace.connectors.kafka.internal.client;

import io.millrace.row.internal.Suggestions;
import java.io.Closeable;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownMemberIdException;

/** Asks a cluster about one topic, beside the reading of it. Any thread may use it. */
public final class ClusterClient implements Closeable {
    private final TopicAddress topic;
    private final Admin admin;

    /**
     * The topic at one moment.
     *
     * @param identity differs for a topic that was deleted and made again
     * @param ends by partition, the high watermark: the offset after the last message, committed or not
     * @param stableEnds where the first open transaction begins, or else the end
     * @param epochs those of the leaders
     */
    public record Extent(
            String identity, Map<Integer, Long> ends, Map<Integer, Long> stableEnds, Map<Integer, Integer> epochs) {
        /** A broker may not have heard of a new partition yet. */
        public long endOf(int partition) {
            return ends.getOrDefault(partition, Long.MAX_VALUE);
        }

        public int epochOf(int partition) {
            return epochs.getOrDefault(partition, PartitionPosition.NO_EPOCH);
        }
    }

    public ClusterClient(TopicAddress topic) throws IOException {
        this.topic = topic;
        try {
            this.admin = KafkaClients.admin(topic.servers(), topic.settings());
        } catch (KafkaException e) {
            throw KafkaErrors.of(topic, e);
        }
    }

    /** For a start, where a missing topic is more likely misspelt than unavailable. */
    public Extent firstExtent() throws IOException {
        try {
            return extentOf(description());
        } catch (ExecutionException | InterruptedException e) {
            IOException worded = KafkaErrors.of(topic, e);
            if (!KafkaErrors.isOfAMissingTopic(e)) {
                throw worded;
            }
            Set<String> known = new TreeSet<>(get(admin.listTopics().names()));
            throw new IOException(worded.getMessage() + ". " + Suggestions.hint(topic.name(), known, "topics"), worded);
        }
    }

    public Extent extent() throws IOException {
        try {
            return extentOf(description());
        } catch (ExecutionException | InterruptedException e) {
            throw KafkaErrors.of(topic, e);
        }
    }

    /** False for a missing topic too, which a broker may create on demand. */
    public boolean hasMessages() throws IOException {
        try {
            Map<Integer, Long> ends = extentOf(description()).ends();
            return !beginnings(ends.size()).equals(ends);
        } catch (ExecutionException | InterruptedException e) {
            if (KafkaErrors.isOfAMissingTopic(e)) {
                return false;
            }
            throw KafkaErrors.of(topic, e);
        }
    }

    public Map<Integer, Long> beginnings(int partitions) throws IOException {
        return offsets(partitions, OffsetSpec.earliest());
    }

    public Map<Integer, Long> starts(Instant start, Extent extent) throws IOException {
        if (start.equals(ReadPlan.LATEST)) {
            // The messages of a transaction that is open now come later.
            return extent.stableEnds;
        }
        if (!start.isAfter(Instant.EPOCH)) {
            return beginnings(extent.ends.size());
        }
        // Rounded up, since timestamps are whole milliseconds.
        Map<Integer, Long> starts = offsets(
                extent.ends.size(),
                OffsetSpec.forTimestamp(start.plusNanos(999_999).toEpochMilli()));
        extent.ends.forEach((partition, end) ->
                starts.compute(partition, (key, found) -> found == null || found < 0 ? end : found));
        return starts;
    }

    /** Whether the broker drops a key's older messages. Empty where this client may not ask. */
    public Optional<Boolean> isCompacted() throws IOException {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic.name());
        try {
            ConfigEntry policy = Objects.requireNonNull(
                            admin.describeConfigs(List.of(resource)).all().get().get(resource))
                    .get(TopicConfig.CLEANUP_POLICY_CONFIG);
            return Optional.of(
                    policy != null && String.valueOf(policy.value()).contains(TopicConfig.CLEANUP_POLICY_COMPACT));
        } catch (ExecutionException | InterruptedException e) {
            if (KafkaErrors.has(e, List.of(TopicAuthorizationException.class))) {
                return Optional.empty();
            }
            throw KafkaErrors.of(topic, e);
        }
    }

    public void commit(String group, Map<Integer, Long> offsets) throws IOException {
        Map<TopicPartition, OffsetAndMetadata> committed = new HashMap<>();
        offsets.forEach((partition, offset) ->
                committed.put(new TopicPartition(topic.name(), partition), new OffsetAndMetadata(offset)));
        try {
            admin.alterConsumerGroupOffsets(group, committed).all().get();
        } catch (ExecutionException | InterruptedException e) {
            throw KafkaErrors.has(e, List.of(UnknownMemberIdException.class))
                    ? new IOException("other consumers are at work in the group '" + group
                            + "': give this input a group of its own")
                    : KafkaErrors.of(topic, e);
        }
    }

    @Override
    public void close() {
        KafkaClients.close(admin, null, null);
    }

    private TopicDescription description() throws ExecutionException, InterruptedException {
        return Objects.requireNonNull(
                admin.describeTopics(Set.of(topic.name())).allTopicNames().get().get(topic.name()));
    }

    private Extent extentOf(TopicDescription found) throws IOException {
        int partitions = found.partitions().size();
        var stable = ask(partitions, OffsetSpec.latest(), IsolationLevel.READ_COMMITTED);
        var ends = get(ask(partitions, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED));
        Map<Integer, Integer> epochs = new TreeMap<>();
        ends.forEach(
                (partition, end) -> end.leaderEpoch().ifPresent(epoch -> epochs.put(partition.partition(), epoch)));
        return new Extent(topic.name() + " " + found.topicId(), offsetsIn(ends), offsetsIn(get(stable)), epochs);
    }

    /** Uncommitted, or a search by time would find nothing behind an open transaction. */
    private Map<Integer, Long> offsets(int partitions, OffsetSpec spec) throws IOException {
        return offsetsIn(get(ask(partitions, spec, IsolationLevel.READ_UNCOMMITTED)));
    }

    private Future<Map<TopicPartition, ListOffsetsResultInfo>> ask(
            int partitions, OffsetSpec spec, IsolationLevel isolation) {
        Map<TopicPartition, OffsetSpec> wanted = IntStream.range(0, partitions)
                .boxed()
                .collect(Collectors.toMap(partition -> new TopicPartition(topic.name(), partition), partition -> spec));
        return admin.listOffsets(wanted, new ListOffsetsOptions(isolation)).all();
    }

    private static Map<Integer, Long> offsetsIn(Map<TopicPartition, ListOffsetsResultInfo> answer) {
        Map<Integer, Long> offsets = new TreeMap<>();
        answer.forEach((partition, found) -> offsets.put(partition.partition(), found.offset()));
        return offsets;
    }

    private <T> T get(Future<T> answer) throws IOException {
        try {
            return answer.get();
        } catch (ExecutionException | InterruptedException e) {
            throw KafkaErrors.of(topic, e);
        }
    }
}
