package io.millrace.connectors.kafka;

import io.millrace.connectors.kafka.internal.DeclaredColumns;
import io.millrace.connectors.kafka.internal.TopicSource;
import io.millrace.connectors.kafka.internal.TopicUse;
import io.millrace.connectors.kafka.internal.avro.Registry;
import io.millrace.connectors.kafka.internal.client.ReadPlan;
import io.millrace.connectors.kafka.internal.client.TopicAddress;
import io.millrace.engine.ClientSettings;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Source;
import io.millrace.row.Schema;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Objects;

/**
 * How to read a topic: all its partitions, and committed messages only. Immutable: each method gives a changed copy, and any thread may use it.
 *
 * <p>Beside its value's fields, a row can have its message's {@code kafka_key} (STRING, or BYTES), {@code kafka_headers} (JSON),
 * {@code kafka_partition}, {@code kafka_offset} (BIGINT) and {@code kafka_timestamp}.
 */
public final class KafkaInput {
    private final TopicAddress topic;
    private final ReadPlan reading;
    private final DeclaredColumns columns;

    private KafkaInput(TopicAddress topic, ReadPlan reading, DeclaredColumns columns) {
        this.topic = topic;
        this.reading = reading;
        this.columns = columns;
    }

    /** Reads from the earliest message on, without end. {@code servers} is one {@code host:port}, or several with commas between. */
    public static KafkaInput of(String servers, String topic) {
        TopicAddress named = new TopicAddress(servers, topic, ClientSettings.none());
        return new KafkaInput(named, ReadPlan.DEFAULTS, DeclaredColumns.inferred(named, List.of()));
    }

    /** Passes settings to Kafka's clients, such as those of SASL and TLS. Those of Confluent's clients for a Schema Registry count too. */
    public KafkaInput settings(ClientSettings settings) {
        return new KafkaInput(topic.with(settings), reading, columns);
    }

    /** Where the Avro schemas are. It is the setting {@code schema.registry.url}. */
    public KafkaInput schemaRegistry(String url) {
        return settings(ClientSettings.none().with(Registry.URL, url));
    }

    /** By default the values are Avro if there is a registry that has a schema for them, and else JSON. */
    public KafkaInput format(KafkaFormat format) {
        return new KafkaInput(topic, reading.withFormat(Objects.requireNonNull(format, "format")), columns);
    }

    /** Reads each message as one of Debezium's change events. The rows are those of its table, and follow its inserts, updates and deletes. */
    public KafkaInput unwrapDebezium() {
        return new KafkaInput(topic, reading.withDebezium(), columns);
    }

    /** Takes each NULL in Debezium's events as one. By default an update is a bad row where its NULL may stand for a large array or record that is unchanged. */
    public KafkaInput trustNulls() {
        return new KafkaInput(topic, reading.withTrustedNulls(), columns);
    }

    /** Says whether a later snapshot of Debezium's deletes the rows that it lacks. By default the job stops before one. */
    public KafkaInput snapshots(KafkaSnapshots snapshots) {
        return new KafkaInput(topic, reading.withSnapshots(Objects.requireNonNull(snapshots, "snapshots")), columns);
    }

    /** By default Debezium's events are {@link KafkaChanges#UPSERT}, and so is a compacted topic that is a {@linkplain Pipeline#table table} with no end. */
    public KafkaInput changes(KafkaChanges changes) {
        return new KafkaInput(topic, reading.withChanges(Objects.requireNonNull(changes, "changes")), columns);
    }

    /** Gives all of the rows' fields. By default they are those of the first JSON message, or of the latest Avro schema. */
    public KafkaInput schema(Schema schema) {
        return new KafkaInput(topic, reading, DeclaredColumns.exact(topic, schema));
    }

    /** In place of a {@link #schema}: adds fields to the inferred ones, such as {@code kafka_offset}, or a JSON key that the first message may lack. */
    public KafkaInput alsoRead(String... fields) {
        return new KafkaInput(topic, reading, DeclaredColumns.inferred(topic, List.of(fields)));
    }

    /** Starts with the messages that come after {@link #open}. A journal that has offsets overrides it. */
    public KafkaInput startAtLatest() {
        return new KafkaInput(topic, reading.withStart(ReadPlan.LATEST), columns);
    }

    /** Starts each partition at its first message whose timestamp is this or later. A journal that has offsets overrides it. */
    public KafkaInput startAt(Instant time) {
        return new KafkaInput(topic, reading.withStart(time), columns);
    }

    /** Ends the input where the topic ends as the job starts, once the transactions that are open there have ended. A table then stays as it was. */
    public KafkaInput stopAtEnd() {
        return new KafkaInput(topic, reading.withEnd(), columns);
    }

    /** Goes on with a warning where messages were deleted before they were read, or a log was cut back after. By default that fails the job. */
    public KafkaInput skipDeleted() {
        return new KafkaInput(topic, reading.withSkips(), columns);
    }

    /** The consumer group that the offsets are committed to, for lag tools. They are never read back. It is the setting {@code group.id}. */
    public KafkaInput group(String id) {
        return settings(ClientSettings.none().with(TopicAddress.GROUP, id));
    }

    /**
     * Looks at the topic, and gives a source for one job. It holds no connection until that starts. To infer a schema from an empty topic of
     * JSON, it waits for a message.
     *
     * @throws IOException if the topic can't be read, or its Avro schema doesn't fit; the message is fit to show to a user
     */
    public Source open() throws IOException {
        return TopicSource.of(topic, reading, columns, TopicUse.UNKNOWN);
    }
}
