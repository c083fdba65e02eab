package io.millrace.connectors.kafka.internal;

import io.millrace.connectors.kafka.internal.client.ClusterClient;
import io.millrace.connectors.kafka.internal.client.KafkaClients;
import io.millrace.connectors.kafka.internal.client.KafkaErrors;
import io.millrace.connectors.kafka.internal.client.PartitionPosition;
import io.millrace.connectors.kafka.internal.client.ReadPlan;
import io.millrace.connectors.kafka.internal.client.TopicAddress;
import io.millrace.connectors.kafka.internal.debezium.EarlierMessages;
import io.millrace.connectors.kafka.internal.debezium.EventReader;
import io.millrace.engine.ClientSettings;
import io.millrace.engine.PartitionedSource;
import io.millrace.engine.UnavailableException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Takes a topic's messages from a consumer, and tells the job how each partition stands. The source's thread owns it. */
final class MessageFetcher implements EventReader.Surroundings {
    private static final Duration POLL = Duration.ofMillis(50);

    /** In a table the last row of a key counts, so that may not depend on which partition is fetched first. */
    private static final Comparator<PartitionCursor> BY_TIMESTAMP = Comparator.<PartitionCursor>comparingLong(
                    cursor -> cursor.head().timestamp())
            .thenComparingInt(PartitionCursor::index);

    /** A table fetches for one partition at a time, and a broker that holds a fetch at the end of one holds up all others. */
    static final ClientSettings BRIEF_FETCHES = ClientSettings.none().with("fetch.max.wait.ms", "20");

    private final TopicAddress topic;
    private final ReadPlan reading;
    private final boolean isMasked;
    private final SourceClients session;
    private final PartitionedSource.Reports reports;

    private final Map<Integer, PartitionCursor> cursors = new TreeMap<>();

    /** The cursors that have messages. */
    private Queue<PartitionCursor> ready;

    /** Whether it is a table that has yet to get all that the topic had at the start. */
    private boolean isLoading;

    /** By partition, the offsets that a broker has said it doesn't have. */
    private final Map<Integer, Long> refused = new HashMap<>();

    private Map<Integer, Integer> leaderEpochs = Map.of();
    private int openPartitions;
    private @Nullable TopicHistory history;

    /** Whether the logs may no longer be those that were read. */
    private boolean isInDoubt;

    /** Past all that has been passed on, and where reading stops, for any thread. */
    private volatile List<Span> spans = List.of();

    private record Span(int partition, long nextOffset, long stopOffset) {}

    MessageFetcher(
            TopicAddress topic,
            ReadPlan reading,
            boolean isMasked,
            SourceClients session,
            PartitionedSource.Reports reports) {
        this.isMasked = isMasked;
        this.topic = topic;
        this.isLoading = reports.isTable();
        this.reading = reading;
        this.session = session;
        this.reports = reports;
        this.ready = isLoading ? new PriorityQueue<>(BY_TIMESTAMP) : new ArrayDeque<>();
    }

    /** Returns where each partition starts. One that the journal or the first look lacks is new, and is read whole. */
    Map<Integer, Long> begin(Map<Integer, Long> journaled, Map<Integer, Long> firstStarts) throws IOException {
        ClusterClient.Extent extent = sameTopic(session.cluster().extent());
        Map<Integer, PartitionPosition> places = new TreeMap<>();
        session.cluster()
                .beginnings(session.extent().ends().size())
                .forEach((index, beginning) -> places.put(
                        index,
                        journaled.isEmpty()
                                ? new PartitionPosition(
                                        Math.max(beginning, firstStarts.getOrDefault(index, 0L)),
                                        PartitionPosition.UNKNOWN)
                                : new PartitionPosition(
                                        journaled.getOrDefault(index, 0L),
                                        reports.journaledEpoch(index).orElse(PartitionPosition.UNKNOWN))));
        goOnFrom(places, extent);
        Map<Integer, Long> starts = new TreeMap<>();
        cursors.forEach((index, cursor) -> starts.put(index, cursor.nextOffset()));
        history = new TopicHistory(topic, session.cluster(), Map.copyOf(starts), !journaled.isEmpty());
        return starts;
    }

    /** Another that starts where this one stands. It takes the session's consumer over, so this one rests until that has ended. */
    MessageFetcher fork(PartitionedSource.Reports itsReports) {
        MessageFetcher fork = new MessageFetcher(topic, reading, isMasked, session, itsReports);
        cursors.forEach(
                (index, cursor) -> fork.cursors.put(index, fork.newCursor(index, cursor.place(), cursor.stopOffset())));
        fork.isInDoubt = true;
        isInDoubt = true;
        return fork;
    }

    /** While a table loads, its next message is known only while each of its partitions has one, or has ended. */
    boolean hasMessage() {
        return !ready.isEmpty() && (!isLoading || ready.size() == openPartitions);
    }

    /** Call it once the last has been passed on. */
    ConsumerRecord<byte[], byte[]> take() {
        PartitionCursor cursor = isLoading ? ready.remove() : ready.element();
        ConsumerRecord<byte[], byte[]> message = cursor.take();
        if (isLoading && cursor.hasMessage()) {
            ready.add(cursor);
        } else if (!isLoading && !cursor.hasMessage()) {
            ready.remove();
        }
        return message;
    }

    /** Waits a moment for messages, and returns false at the end. Call it once those that were taken have been passed on. */
    boolean fetch() throws IOException {
        try {
            if (isInDoubt) {
                session.watcher().take();
                recheck();
            }
            endPartitions();
            if (openPartitions == 0 && !reading.stopsAtEnd()) {
                goLive();
                return true;
            }
            if (openPartitions == 0 || hasMessage()) {
                return openPartitions > 0;
            }
            ClusterClient.Extent extent = session.watcher().take();
            if (extent != null && !isSettledBy(sameTopic(extent))) {
                isInDoubt = true;
                return true;
            }
            // The answer may be old by now, and messages that have come since overrule it.
            poll();
            if (extent != null) {
                report(extent);
            }
        } catch (OffsetOutOfRangeException e) {
            e.offsetOutOfRangePartitions().forEach((partition, offset) -> refused.put(partition.partition(), offset));
            isInDoubt = true;
        } catch (UnavailableException outage) {
            isInDoubt = true;
            throw outage;
        } catch (KafkaException e) {
            isInDoubt = true;
            throw KafkaErrors.of(topic, e);
        }
        return true;
    }

    @Override
    public EarlierMessages earlier() {
        return Objects.requireNonNull(history);
    }

    @Override
    public int partitions() {
        return cursors.size();
    }

    @Override
    public Stream<ConsumerRecord<byte[], byte[]>> following(int partition) {
        return Objects.requireNonNull(cursors.get(partition)).waiting();
    }

    /** How many messages of the topic are not read yet. Any thread may ask. */
    long unread() {
        Map<Integer, Long> ends = session.watcher().ends();
        return spans.stream()
                .mapToLong(span ->
                        Math.max(0, Math.min(ends.getOrDefault(span.partition, 0L), span.stopOffset) - span.nextOffset))
                .sum();
    }

    /** From here on a table's messages are taken as they come, since waiting for a quiet partition would hold up all others. */
    private void goLive() {
        isLoading = false;
        ready = new ArrayDeque<>();
        cursors.replaceAll((index, cursor) -> newCursor(index, cursor.place(), Long.MAX_VALUE));
        isInDoubt = true;
        reports.loaded();
    }

    private boolean hasEnd() {
        return isLoading || reading.stopsAtEnd();
    }

    private void poll() {
        KafkaConsumer<byte[], byte[]> consumer = session.consumer();
        if (isLoading) {
            consumer.pause(ready.stream().map(cursor -> cursor.partition).toList());
            consumer.resume(cursors.values().stream()
                    .filter(cursor -> !cursor.hasMessage() && !cursor.hasEnded())
                    .map(cursor -> cursor.partition)
                    .toList());
        }
        ConsumerRecords<byte[], byte[]> fetched = consumer.poll(POLL);
        KafkaClients.nextOffsets(fetched).forEach((partition, after) -> {
            PartitionCursor cursor = Objects.requireNonNull(cursors.get(partition.partition()));
            cursor.add(fetched.records(partition), after);
            if (cursor.hasMessage()) {
                reports.behind(cursor.index(), cursor.nextOffset());
                ready.add(cursor);
            }
            cursor.passGap();
        });
    }

    /** All that are behind first, or one going idle could take the watermark past them. */
    private void report(ClusterClient.Extent extent) throws IOException {
        List<PartitionCursor> caughtUp = new ArrayList<>();
        for (PartitionCursor cursor : cursors.values()) {
            if (cursor.hasMessage() || cursor.nextOffset() >= cursor.stopOffset()) {
                continue;
            }
            long stableEnd = extent.stableEnds().getOrDefault(cursor.index(), Long.MAX_VALUE);
            if (cursor.nextOffset() >= extent.endOf(cursor.index())) {
                caughtUp.add(cursor);
            } else if (cursor.nextOffset() >= stableEnd) {
                reports.held(
                        cursor.index(),
                        stableEnd,
                        "the open transaction at " + topic.place(cursor.index(), stableEnd)
                                + ", which holds back all after it until it is committed or aborted."
                                + " If it outlasts its producer's transaction.timeout.ms, look for it with kafka-transactions.sh find-hanging");
            } else {
                reports.behind(cursor.index(), cursor.nextOffset());
            }
        }
        caughtUp.forEach(cursor -> reports.caughtUp(cursor.index(), cursor.nextOffset()));
    }

    private void endPartitions() {
        List<Span> all = new ArrayList<>(cursors.size());
        for (PartitionCursor cursor : cursors.values()) {
            cursor.passGap();
            if (cursor.endIfDone()) {
                if (reading.stopsAtEnd()) {
                    reports.ended(cursor.index(), cursor.nextOffset());
                }
                session.consumer().pause(List.of(cursor.partition));
                openPartitions--;
            }
            all.add(new Span(cursor.index(), cursor.nextOffset(), cursor.stopOffset()));
        }
        spans = all;
    }

    /** False where there is a new partition, or a leader whose epoch is lower than before, which a consumer would take for stale for ever. */
    private boolean isSettledBy(ClusterClient.Extent extent) {
        boolean isSettled = hasEnd() || extent.ends().size() <= cursors.size();
        for (Map.Entry<Integer, Integer> leader : extent.epochs().entrySet()) {
            isSettled &= leader.getValue() >= leaderEpochs.getOrDefault(leader.getKey(), PartitionPosition.NO_EPOCH);
        }
        leaderEpochs = extent.epochs();
        return isSettled;
    }

    /** What has been fetched and not passed on is fetched again. */
    private void recheck() throws IOException {
        ClusterClient.Extent extent = sameTopic(session.cluster().extent());
        Map<Integer, PartitionPosition> places = new TreeMap<>();
        for (PartitionCursor cursor : cursors.values()) {
            cursor.passGap();
            if (!cursor.hasEnded()) {
                places.put(cursor.index(), cursor.place());
            }
        }
        for (int added = cursors.size(); !hasEnd() && added < extent.ends().size(); added++) {
            places.put(added, new PartitionPosition(0, PartitionPosition.UNKNOWN));
        }
        goOnFrom(places, extent);
        places.keySet().stream()
                .map(cursors::get)
                .forEach(cursor -> reports.behind(cursor.index(), cursor.nextOffset()));
    }

    private void goOnFrom(Map<Integer, PartitionPosition> places, ClusterClient.Extent extent) throws IOException {
        Set<Integer> refusedHere = new HashSet<>(refused.keySet());
        refusedHere.removeIf(index -> !places.containsKey(index)
                || !Objects.equals(refused.get(index), places.get(index).offset()));
        Map<Integer, PartitionPosition> checked;
        try (TruncationCheck continuity = new TruncationCheck(topic, reading, session.cluster(), extent)) {
            checked = continuity.check(places, refusedHere);
        }
        KafkaConsumer<byte[], byte[]> consumer = session.unusedConsumer(isLoading ? topic.with(BRIEF_FETCHES) : topic);
        ready.clear();
        checked.forEach((index, place) -> cursors.put(index, newCursor(index, place, extent.endOf(index))));
        consumer.assign(checked.keySet().stream()
                .map(index -> new TopicPartition(topic.name(), index))
                .toList());
        checked.forEach((index, place) -> {
            consumer.seek(new TopicPartition(topic.name(), index), place.forSeeking());
            if (!place.equals(places.get(index))) {
                reports.entered(index, place.epoch());
            }
        });
        openPartitions = checked.size();
        leaderEpochs = extent.epochs();
        refused.clear();
        isInDoubt = false;
    }

    /** A log that has been cut back may end before it did at the start. */
    private PartitionCursor newCursor(int index, PartitionPosition place, long endNow) {
        long stop = hasEnd() ? Math.min(session.extent().endOf(index), endNow) : Long.MAX_VALUE;
        return new PartitionCursor(new TopicPartition(topic.name(), index), place, stop, isMasked, reports);
    }

    private ClusterClient.Extent sameTopic(ClusterClient.Extent extent) throws IOException {
        if (!extent.identity().equals(session.extent().identity())) {
            throw new IOException(
                    topic
                            + " was deleted and made again while it was read, so its offsets mean something else: start over, with new outputs and, if there is a journal, a new journal folder");
        }
        return extent;
    }
}
