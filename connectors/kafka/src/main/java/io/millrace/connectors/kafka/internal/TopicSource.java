package io.millrace.connectors.kafka.internal;

import io.millrace.connectors.api.BacklogSource;
import io.millrace.connectors.kafka.KafkaChanges;
import io.millrace.connectors.kafka.internal.client.ClusterClient;
import io.millrace.connectors.kafka.internal.client.KafkaClients;
import io.millrace.connectors.kafka.internal.client.ReadPlan;
import io.millrace.connectors.kafka.internal.client.TopicAddress;
import io.millrace.engine.Changes;
import io.millrace.engine.PartitionedSource;
import io.millrace.engine.SourceOrigin;
import io.millrace.engine.UnavailableException;
import io.millrace.row.BadRowException;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** A topic's messages as rows. Under back pressure it just stops fetching. */
public final class TopicSource implements BacklogSource, PartitionedSource {
    private final TopicAddress topic;
    private final ReadPlan reading;
    private final Map<Integer, Long> firstStarts;
    private final MessageLayout layout;
    private final TopicUse use;
    private final TopicUse.Form form;
    private final MessageReader reader;

    /** Held while the consumer is in use, since only one thread may be in it. */
    private final Object consuming = new Object();

    private volatile @Nullable SourceClients session;
    private volatile boolean closed;
    private volatile @Nullable MessageFetcher fetcher;

    private @Nullable ConsumerRecord<byte[], byte[]> pending;
    private @Nullable DeletedMessages deleted;

    /** Makes the first pass over a table with an end. */
    private @Nullable MessageFetcher scout;

    private long position;

    private interface Use<T> {
        T run() throws IOException;
    }

    private TopicSource(
            TopicAddress topic,
            ReadPlan reading,
            Map<Integer, Long> firstStarts,
            MessageLayout layout,
            TopicUse use,
            TopicUse.Form form) {
        this.topic = topic;
        this.reading = reading;
        this.firstStarts = firstStarts;
        this.layout = layout;
        this.use = use;
        this.form = form;
        this.reader = new MessageReader(layout, form, reading, () -> describe(position));
    }

    /** Settles the schema and where to start, and keeps no connection. */
    public static TopicSource of(TopicAddress topic, ReadPlan reading, DeclaredColumns columns, TopicUse use)
            throws IOException {
        KafkaClients.warnOfOverrides(topic, true);
        try (ClusterClient cluster = new ClusterClient(topic)) {
            ClusterClient.Extent extent = cluster.firstExtent();
            Map<Integer, Long> starts = cluster.starts(reading.start(), extent);
            // A table holds up the start, and one that is empty is no reason to wait.
            MessageSampler sample =
                    new MessageSampler(topic, cluster, starts, extent, !reading.stopsAtEnd() && !use.isTable());
            MessageLayout layout = MessageLayout.of(
                    topic,
                    reading,
                    reading.changes() == KafkaChanges.LOG ? columns.without(Changes.KIND) : columns,
                    sample);
            return new TopicSource(topic, reading, starts, layout, use, use.formOf(reading, layout, sample));
        }
    }

    @Override
    public TopicSource asTable() throws IOException {
        if (use.isTable() || reading.changes() != null || reading.isDebezium()) {
            return this;
        }
        try (ClusterClient cluster = new ClusterClient(topic)) {
            MessageSampler sample = new MessageSampler(topic, cluster, firstStarts, cluster.firstExtent(), false);
            TopicUse table = use.asTable();
            return new TopicSource(topic, reading, firstStarts, layout, table, table.formOf(reading, layout, sample));
        }
    }

    @Override
    public void onlyLastCountsBy(List<String> fields) {
        reader.onlyLastCountsBy(fields);
    }

    @Override
    public boolean keepsTableCurrent() {
        return !reading.stopsAtEnd();
    }

    @Override
    public Schema schema() {
        return reader.schema();
    }

    @Override
    public void open() throws IOException {
        session = SourceClients.open(topic);
    }

    @Override
    public Optional<SourceOrigin> origin() {
        return Optional.of(new SourceOrigin(identity(), "", !reading.start().equals(ReadPlan.LATEST)));
    }

    @Override
    public String identity() {
        return session().extent().identity();
    }

    @Override
    public Map<Integer, Long> begin(Map<Integer, Long> journaled, Reports reports) throws IOException {
        MessageFetcher begun = new MessageFetcher(topic, reading, schema().hasMaskedFields(), session(), reports);
        Map<Integer, Long> starts = consume(() -> begun.begin(journaled, firstStarts));
        if (form.deletes().takesTwoPasses()) {
            deleted = new DeletedMessages(form.deletes() == TopicUse.Deletes.AS_COMPACTION);
            scout = begun.fork(new DeletedMessages.Scouting(reports));
        }
        fetcher = begun;
        return starts;
    }

    @Override
    public boolean next(RowWriter row) throws IOException {
        ConsumerRecord<byte[], byte[]> message = deleted == null ? peek(fetcher()) : peekPast(deleted);
        if (message == null) {
            deleted = null;
            session().watcher().stop();
            return false;
        }
        position = PartitionedSource.positionOf(message.partition(), message.offset());
        // Any other failure leaves the message for the next call, as when the registry is unavailable.
        try {
            reader.read(message, fetcher(), row);
        } catch (BadRowException unreadable) {
            passOn(message);
            throw unreadable;
        }
        passOn(message);
        return true;
    }

    /** Of a message's rows only the last has its offset, so a restart between them reads it again. */
    private void passOn(ConsumerRecord<byte[], byte[]> message) {
        if (reader.hasMoreOfMessage()) {
            position = PartitionedSource.positionOf(message.partition(), message.offset() - 1);
        } else {
            pending = null;
        }
    }

    /** The offsets that wait to be read, to within one fetch. Any thread may ask. */
    @Override
    public long unread() {
        MessageFetcher begun = fetcher;
        return begun == null ? 0 : begun.unread();
    }

    @Override
    public boolean hasRecordAtHand() {
        return fetcher().hasMessage();
    }

    @Override
    public long position() {
        return position;
    }

    @Override
    public String describe(long at) {
        return topic.place(PartitionedSource.partitionOf(at), PartitionedSource.offsetOf(at));
    }

    @Override
    public void commit(String name, Map<Integer, Long> nextOffsets) throws IOException {
        session().cluster().commit(topic.settings().values().getOrDefault(TopicAddress.GROUP, name), nextOffsets);
    }

    @Override
    public void close() {
        SourceClients open = session;
        if (open != null && !closed) {
            closed = true;
            open.interrupt();
            synchronized (consuming) {
                KafkaClients.close(null, open.consumer(), null);
            }
            reader.reportSkipped();
        }
    }

    /** The message that is due, which stays so while it is pending; null at the end. */
    private @Nullable ConsumerRecord<byte[], byte[]> peek(MessageFetcher from) throws IOException {
        if (pending == null) {
            while (!from.hasMessage()) {
                if (!consume(from::fetch)) {
                    return null;
                }
            }
            pending = from.take();
        }
        return pending;
    }

    private @Nullable ConsumerRecord<byte[], byte[]> peekPast(DeletedMessages gone) throws IOException {
        while (scout != null) {
            ConsumerRecord<byte[], byte[]> message = peek(scout);
            if (message == null) {
                scout = null;
            } else {
                gone.add(message);
            }
            pending = null;
        }
        ConsumerRecord<byte[], byte[]> message = peek(fetcher());
        while (message != null && gone.covers(message)) {
            pending = null;
            message = peek(fetcher());
        }
        return message;
    }

    private <T> T consume(Use<T> use) throws IOException {
        synchronized (consuming) {
            requireOpen();
            try {
                return use.run();
            } catch (UnavailableException outage) {
                requireOpen(); // A client that has just been closed fails as if its broker were unavailable.
                throw outage;
            }
        }
    }

    private MessageFetcher fetcher() {
        return Objects.requireNonNull(fetcher, "a job reads this source, and calls begin() first");
    }

    private void requireOpen() throws IOException {
        if (closed) {
            throw new IOException("the source of " + topic + " is closed");
        }
    }

    private SourceClients session() {
        return Objects.requireNonNull(session, "the source is not open");
    }
}
