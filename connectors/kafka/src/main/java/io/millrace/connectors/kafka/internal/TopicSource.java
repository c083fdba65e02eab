package io.millrace.connectors.kafka.internal;

import io.millrace.engine.PartitionedSource;
import io.millrace.engine.internal.flow.Reports;
import io.millrace.row.BadRowException;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** A topic's messages as rows. Under back pressure it just stops fetching. */
public final class TopicSource implements PartitionedSource {
    private final Topic topic;
    private final Reading reading;
    private final Map<Integer, Long> firstStarts;
    private final MessageReader reader;

    /** Held while the consumer is in use, since only one thread may be in it. */
    private final Object consuming = new Object();

    private volatile @Nullable Session session;
    private volatile boolean closed;
    private volatile @Nullable Fetcher fetcher;
    private List<ConsumerRecord<byte[], byte[]>> messages = List.of();
    private int next;
    private long position;

    private TopicSource(Topic topic, Reading reading, Map<Integer, Long> firstStarts, Layout layout) {
        this.topic = topic;
        this.reading = reading;
        this.firstStarts = firstStarts;
        this.reader = new MessageReader(layout, () -> describe(position));
    }

    /** Settles the schema and where to start, and keeps no connection. */
    public static TopicSource of(Topic topic, Reading reading, Columns columns) throws IOException {
        Clients.warnOfOverrides(topic, true);
        try (Cluster cluster = new Cluster(topic)) {
            Cluster.Extent extent = cluster.firstExtent();
            Map<Integer, Long> starts = cluster.starts(reading.start(), extent);
            Sample sample = new Sample(topic, cluster, starts, extent.ends(), !reading.stopsAtEnd());
            return new TopicSource(topic, reading, starts, Layout.of(topic, reading, columns, sample));
        }
    }

    @Override
    public Schema schema() {
        return reader.schema();
    }

    @Override
    public void open() throws IOException {
        session = Session.open(topic);
    }

    @Override
    public String identity() {
        return session().extent().identity();
    }

    @Override
    public Map<Integer, Long> begin(Map<Integer, Long> journaled, Reports reports) throws IOException {
        synchronized (consuming) {
            requireOpen();
            fetcher = new Fetcher(topic, reading, session(), reports);
            return fetcher.begin(journaled, firstStarts);
        }
    }

    @Override
    public boolean next(RowWriter row) throws IOException {
        while (next == messages.size()) {
            List<ConsumerRecord<byte[], byte[]>> fetched;
            synchronized (consuming) {
                requireOpen();
                fetched = Objects.requireNonNull(fetcher, "a job reads this source, and calls begin() first")
                        .fetch();
            }
            if (fetched == null) {
                session().watcher().stop();
                return false;
            }
            messages = fetched;
            next = 0;
        }
        ConsumerRecord<byte[], byte[]> message = messages.get(next);
        position = PartitionedSource.positionOf(message.partition(), message.offset());
        // Any other failure leaves the message for the next call, as when the registry is away.
        try {
            reader.read(message, row);
        } catch (BadRowException unreadable) {
            next++;
            throw unreadable;
        }
        next++;
        return true;
    }

    /** The offsets that wait to be read, to within one fetch. Any thread may ask. */
    public long unread() {
        Fetcher begun = fetcher;
        return begun == null ? 0 : begun.unread();
    }

    @Override
    public boolean hasRecordAtHand() {
        return next < messages.size();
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
        session().cluster().commit(topic.settings().values().getOrDefault(Topic.GROUP, name), nextOffsets);
    }

    @Override
    public void close() {
        Session open = session;
        if (open != null && !closed) {
            closed = true;
            open.interrupt();
            synchronized (consuming) {
                Clients.close(null, open.consumer(), null);
            }
            reader.reportSkipped();
        }
    }

    private void requireOpen() throws IOException {
        if (closed) {
            throw new IOException("the source of " + topic + " is closed");
        }
    }

    private Session session() {
        return Objects.requireNonNull(session, "the source is not open");
    }
}
