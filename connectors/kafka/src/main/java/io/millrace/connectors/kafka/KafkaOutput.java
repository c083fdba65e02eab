package io.millrace.connectors.kafka;

import io.millrace.connectors.kafka.internal.TopicDestination;
import io.millrace.connectors.kafka.internal.client.TopicAddress;
import io.millrace.engine.ClientSettings;
import io.millrace.engine.Sink;
import java.util.List;
import java.util.Objects;

/** How to write rows to a topic, one message each. Immutable: each method gives a changed copy, and any thread may use it. */
public final class KafkaOutput {
    private final TopicAddress topic;
    private final List<String> key;
    private final KafkaFormat format;
    private final KafkaTimestamp timestamp;

    private KafkaOutput(TopicAddress topic, List<String> key, KafkaFormat format, KafkaTimestamp timestamp) {
        this.topic = topic;
        this.key = key;
        this.format = format;
        this.timestamp = timestamp;
    }

    /** JSON objects with no key. {@code servers} is one {@code host:port}, or several with commas between. */
    public static KafkaOutput of(String servers, String topic) {
        return new KafkaOutput(
                new TopicAddress(servers, topic, ClientSettings.none()),
                List.of(),
                KafkaFormat.JSON,
                KafkaTimestamp.AUTO);
    }

    /** Passes settings to Kafka's clients, such as those of SASL and TLS. */
    public KafkaOutput settings(ClientSettings settings) {
        return new KafkaOutput(topic.with(settings), key, format, timestamp);
    }

    /** Keys each message: by one field's text or bytes, or by a JSON object of several. A table's changes then come as upserts and tombstones. */
    public KafkaOutput key(String... fields) {
        return new KafkaOutput(topic, List.of(fields), format, timestamp);
    }

    /** JSON, or RAW for rows that have one field beside those of the key. */
    public KafkaOutput format(KafkaFormat value) {
        if (Objects.requireNonNull(value, "format") == KafkaFormat.AVRO) {
            throw new IllegalArgumentException("Avro is only read: write " + topic + " as json or raw");
        }
        return new KafkaOutput(topic, key, value, timestamp);
    }

    /** Which timestamp the messages get. The default is {@link KafkaTimestamp#AUTO}. */
    public KafkaOutput timestamp(KafkaTimestamp value) {
        return new KafkaOutput(topic, key, format, Objects.requireNonNull(value, "timestamp"));
    }

    /** A sink for one stream. It writes exactly once, in transactions, if its job has a journal, and else at least once. It connects as the job starts. */
    public Sink sink() {
        return Sink.committingTo(new TopicDestination(topic, key, format == KafkaFormat.RAW, timestamp));
    }
}
