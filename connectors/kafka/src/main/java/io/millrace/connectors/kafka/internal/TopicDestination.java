package io.millrace.connectors.kafka.internal;

import io.millrace.connectors.kafka.KafkaTimestamp;
import io.millrace.connectors.kafka.internal.client.ClusterClient;
import io.millrace.connectors.kafka.internal.client.KafkaClients;
import io.millrace.connectors.kafka.internal.client.KafkaErrors;
import io.millrace.connectors.kafka.internal.client.TopicAddress;
import io.millrace.connectors.kafka.internal.client.TopicMarks;
import io.millrace.engine.Destination;
import io.millrace.engine.OutputRow;
import io.millrace.engine.UnavailableException;
import io.millrace.row.BadRowException;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Writes to a topic. The writer's name is the transactional id and a consumer group's too: the position is the metadata of that group's
 * offset in the topic's first partition, which is the one place that a transaction can write to without a further topic.
 */
public final class TopicDestination implements Destination {
    private final TopicAddress topic;
    private final List<String> key;
    private final boolean raw;
    private final MessageTimes times;
    private final TopicPartition first;

    /** Stored as the group's offset, so that lag tools see no lag there. */
    private final AtomicLong firstEnd = new AtomicLong();

    private boolean lastHadKey;
    private @Nullable MessageWriter messages;
    private @Nullable KafkaProducer<byte[], byte[]> producer;
    private @Nullable ConsumerGroupMetadata group;

    public TopicDestination(TopicAddress topic, List<String> key, boolean raw, KafkaTimestamp timestamp) {
        this.topic = topic;
        this.times = new MessageTimes(topic, timestamp);
        this.key = key;
        this.raw = raw;
        this.first = new TopicPartition(topic.name(), 0);
    }

    @Override
    public List<String> key(Schema schema) {
        return MessageWriter.keyOf(schema, key, raw);
    }

    @Override
    public @Nullable String connect(Schema schema, @Nullable String writer) throws IOException {
        if (messages == null) {
            KafkaClients.warnOfOverrides(topic, false);
        }
        messages = new MessageWriter(topic, schema, key, raw);
        String id = writer == null ? null : new TopicMarks(topic).prefixed(writer);
        KafkaConsumer<byte[], byte[]> consumer = null;
        try {
            producer = KafkaClients.producer(topic, id);
            producer.partitionsFor(topic.name());
            if (id == null) {
                return null;
            }
            // This settles whatever transaction an earlier producer of the id left open, and fences that producer.
            producer.initTransactions();
            consumer = KafkaClients.consumer(topic, id);
            group = consumer.groupMetadata();
            OffsetAndMetadata stored = storedOffset(consumer, id);
            if (stored == null) {
                return null;
            }
            firstEnd.set(stored.offset());
            return stored.metadata();
        } catch (KafkaException e) {
            throw KafkaErrors.of(topic, e);
        } finally {
            KafkaClients.close(null, consumer, null);
        }
    }

    @Override
    public void write(Iterable<Row> rows, @Nullable String position) throws IOException {
        KafkaProducer<byte[], byte[]> open = Objects.requireNonNull(producer);
        AtomicReference<@Nullable Exception> failure = new AtomicReference<>();
        try {
            if (position != null) {
                open.beginTransaction();
            }
            send(open, rows, failure);
            if (failure.get() == null && position != null) {
                open.sendOffsetsToTransaction(Map.of(first, new OffsetAndMetadata(firstEnd.get(), position)), group);
                open.commitTransaction();
            }
        } catch (KafkaException | IllegalStateException e) {
            note(e, failure);
        } catch (BadRowException unfit) {
            abort(open, position != null);
            throw unfit;
        }
        Exception cause = failure.get();
        if (cause != null && KafkaErrors.isOfARecord(cause)) {
            abort(open, position != null);
            throw new BadRowException(
                    topic + " won't take the row: " + KafkaErrors.reason(topic, cause) + adviceOn(cause));
        }
        if (cause != null) {
            throw KafkaErrors.of(topic, cause);
        }
    }

    @Override
    public void mark(Set<String> marks) throws IOException {
        new TopicMarks(topic).leave(marks, firstEnd.get());
    }

    @Override
    public Optional<String> findMarked(Set<String> marks) throws IOException {
        return new TopicMarks(topic).hasRowsOf(marks) ? Optional.of(topic.toString()) : Optional.empty();
    }

    @Override
    public Optional<String> findRows() throws IOException {
        try (ClusterClient cluster = new ClusterClient(topic)) {
            return cluster.hasMessages() ? Optional.of(topic.toString()) : Optional.empty();
        }
    }

    @Override
    public void disconnect() {
        KafkaClients.close(null, null, producer);
        producer = null;
    }

    /** The broker withholds it while a transaction has one pending. Whether such a one committed can't be told from here, so it is never guessed. */
    private @Nullable OffsetAndMetadata storedOffset(KafkaConsumer<byte[], byte[]> consumer, String id)
            throws IOException {
        try {
            return consumer.committed(Set.of(first)).get(first);
        } catch (TimeoutException e) {
            throw new UnavailableException(
                    "can't read the position in " + topic + " from the group '" + id
                            + "': if the broker is up, a transaction hangs in __consumer_offsets; look for it with kafka-transactions.sh find-hanging",
                    topic.settings().hideIn(e));
        }
    }

    /** It stops at a failure, since each further send could wait for the broker anew. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback hears the same.
    private void send(
            KafkaProducer<byte[], byte[]> open, Iterable<Row> rows, AtomicReference<@Nullable Exception> failure)
            throws IOException {
        Callback onSent = (sent, problem) -> {
            if (problem != null) {
                note(problem, failure);
            } else if (sent.partition() == 0) {
                firstEnd.lazySet(sent.offset() + 1);
            }
        };
        for (OutputRow row : OutputRow.of(rows)) {
            ProducerRecord<byte[], byte[]> message =
                    Objects.requireNonNull(messages).write(row, times.of(row.eventTimeNs()));
            lastHadKey = message.key() != null;
            try {
                open.send(message, onSent);
            } catch (KafkaException afterAnother) {
                note(afterAnother, failure);
            }
            if (failure.get() != null) {
                break;
            }
        }
        // A broker refuses a whole batch for one record, whose own error may be yet to come. In an outage there is none
        // to wait for.
        Exception cause = failure.get();
        if (cause == null || !KafkaErrors.isOfAnOutage(cause)) {
            open.flush();
        }
    }

    /** Keeps the first failure, unless a later one is a record's own. The other records of its batch get an error that names no cause. */
    private static void note(Exception problem, AtomicReference<@Nullable Exception> failure) {
        failure.updateAndGet(
                earlier -> earlier == null || (KafkaErrors.isOfARecord(problem) && !KafkaErrors.isOfARecord(earlier))
                        ? problem
                        : earlier);
    }

    /** It is shown only once the halving is down to one row, which is then the last. */
    private String adviceOn(Exception refusal) {
        if (KafkaErrors.isOfATimestamp(refusal)) {
            return ". " + times.advice();
        }
        return !lastHadKey && KafkaErrors.isOfAnInvalidRecord(refusal)
                ? ". The row has no key, or a NULL one: for a compacted topic, give each a key"
                : "";
    }

    /** An open transaction holds the topic's readers up until it times out. */
    private void abort(KafkaProducer<byte[], byte[]> open, boolean inTransaction) throws IOException {
        try {
            if (inTransaction) {
                open.abortTransaction();
            }
        } catch (KafkaException e) {
            throw KafkaErrors.of(topic, e);
        }
    }
}
