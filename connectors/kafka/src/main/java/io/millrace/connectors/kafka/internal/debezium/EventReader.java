package io.millrace.connectors.kafka.internal.debezium;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.connectors.files.internal.ReadSettings;
import io.millrace.connectors.files.internal.json.JsonMessages;
import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.connectors.kafka.internal.client.ReadPlan;
import io.millrace.engine.Changes;
import io.millrace.row.BadRowException;
import io.millrace.row.Field;
import io.millrace.row.RowWriter;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Makes each of Debezium's events a change of its table or, if the rows are plain, its row. The source's thread owns it. */
public final class EventReader {
    /** A row that gets another key is a delete, a tombstone and a create, which these headers mark. */
    private static final String NEW_KEY = "__debezium.newkey";

    private static final String OLD_KEY = "__debezium.oldkey";

    /** No row has it. */
    private static final String NO_KEY = "";

    private final EventFormat format;
    private final EventRows rows;
    private final @Nullable Changes changes;
    private final Predicate<String> isRead;
    private final boolean isLog;
    private final @Nullable DoubtfulNulls doubts;
    private final @Nullable PlainJournal journal;
    private final LaterSnapshots snapshots;

    /** The rows that the message at hand has yet to give. */
    private final Queue<LaterSnapshots.Step> steps = new ArrayDeque<>();

    /** The key that a row has left, while the create that gives it another is at hand. */
    private @Nullable String leftKey;

    /** What lies around a message. */
    public interface Surroundings {
        int partitions();

        EarlierMessages earlier();

        /** The messages of its partition that have been fetched, and follow it. */
        Stream<ConsumerRecord<byte[], byte[]>> following(int partition);
    }

    /**
     * What the events become.
     *
     * @param json fills the fields that come from a message's value
     * @param changes null for plain rows
     * @param decodes false if values are to stay as Debezium encodes them
     * @param journal null unless the rows are plain only because a journal has them so
     */
    public record Target(
            JsonMessages json,
            List<Field> fields,
            @Nullable Changes changes,
            boolean isLog,
            boolean decodes,
            ReadPlan reading,
            @Nullable PlainJournal journal) {}

    public EventReader(DebeziumTopic topic, Target target, ReadSettings read, Predicate<String> isRead) {
        this.format = topic.format;
        this.rows = new EventRows(target.json, target.fields, read, isRead, target.decodes);
        this.changes = target.changes;
        this.isLog = target.isLog;
        this.isRead = isRead;
        this.journal = target.journal;
        this.snapshots = new LaterSnapshots(format, target.reading.snapshots());
        this.doubts = target.reading.trustsNulls() || !target.decodes ? null : new DoubtfulNulls();
        topic.recent.forEach(rows::observe);
        if (doubts != null) {
            topic.recent.forEach(doubts::observe);
        }
    }

    /** Says whether the row is to have the message's own fields too, such as its offset. */
    public boolean read(ConsumerRecord<byte[], byte[]> message, Surroundings around, RowWriter row) throws IOException {
        ChangeEvent event;
        EventKey key;
        try {
            event = format.eventOf(message);
            key = changes == null && journal == null ? null : EventKey.of(format.keyOf(message));
        } catch (BadRowException unreadable) {
            leftKey = null;
            throw unreadable;
        }
        if (journal != null) {
            journal.require(event, key);
        }
        if (changes != null) {
            if (steps.isEmpty()) {
                steps.addAll(snapshots.stepsOf(message, event, around));
            }
            LaterSnapshots.Step step = steps.remove();
            if (step == LaterSnapshots.Step.EVENT) {
                return readChange(message, event, key, changes, around, row);
            }
            if (step == LaterSnapshots.Step.START) {
                changes.startSnapshot(row);
            } else {
                changes.endSnapshot(row);
            }
            return false;
        }
        if (event.op().hasRow()) {
            rows.fill(event.after(), event.row(), row, this::refuseUnavailable);
            findDoubts(message, event, EventReader::refuseDoubt);
        }
        return true;
    }

    /** Whether the last message is to be read again, for a further row. That is so only where a snapshot starts or ends, and never at offset 0. */
    public boolean hasMoreOfMessage() {
        return !steps.isEmpty();
    }

    private boolean readChange(
            ConsumerRecord<byte[], byte[]> message,
            ChangeEvent event,
            @Nullable EventKey key,
            Changes changes,
            Surroundings around,
            RowWriter row)
            throws IOException {
        String left = leftKey;
        leftKey = event.op() == ChangeEvent.Op.TOMBSTONE ? left : null;
        switch (event.op()) {
            case READ, CREATE, UPDATE -> {
                if (event.op() == ChangeEvent.Op.UPDATE) {
                    requireKey(key, "updates");
                } else if (event.snapshotPart() == ChangeEvent.SnapshotPart.INCREMENTAL) {
                    requireKey(key, "is of an incremental snapshot, and may repeat");
                }
                String own = key != null ? key.text() : KeylessEvents.mark(message, event, changes, row);
                rows.fill(event.after(), event.row(), row, field -> changes.unchanged(row, field));
                findDoubts(
                        message,
                        event,
                        (field, smallBytes, needsEarlierRow) ->
                                changes.doubtfulNull(row, field, smallBytes, needsEarlierRow));
                if (left != null) {
                    changes.update(row, left, own);
                } else if (event.op() == ChangeEvent.Op.UPDATE) {
                    changes.update(row, own);
                } else {
                    changes.insert(row, own);
                }
            }
            case DELETE -> {
                requireKey(key, "deletes");
                String own = key != null ? key.text() : KeylessEvents.mark(message, event, changes, row);
                if (isMove(message, around)) {
                    leftKey = own;
                    changes.delete(row, NO_KEY);
                    return false;
                }
                // A log shows the delete of a row that it never saw. Beside the key, 'before' may have only stand-ins.
                if (isLog && event.before() instanceof ObjectNode before) {
                    rows.fill(key == null ? before : before.retain(key.columns()), event.row(), row, field -> {});
                }
                changes.delete(row, own);
            }
            case TRUNCATE -> {
                if (around.partitions() > 1) {
                    throw new BadRowException(
                            "the event truncates the table, and nothing tells which messages of the topic's other partitions came before it:"
                                    + " give the table a topic of one partition, and a new snapshot");
                }
                changes.truncate(row);
            }
            case TOMBSTONE, MESSAGE -> {
                changes.delete(
                        row, key == null || left != null || event.op() == ChangeEvent.Op.MESSAGE ? NO_KEY : key.text());
                return false;
            }
        }
        return true;
    }

    /** The row's old values can't stand for a key: equal rows would count as one. */
    private void requireKey(@Nullable EventKey key, String deed) {
        if (key == null && !isLog) {
            throw new BadRowException(
                    "the event " + deed
                            + " a row, but has no key to tell which: give the table a primary key, or the connector"
                            + " message.key.columns, and fill a new topic from a snapshot; or read the changes as events, with changes=log in the address");
        }
    }

    /**
     * Whether a delete is only the start of a change of key, so that the create can take the values that it leaves out from the old row. With several
     * partitions, the create that follows may be another row's. And it has to be at hand, since a restart between the two would forget the delete.
     */
    private static boolean isMove(ConsumerRecord<byte[], byte[]> delete, Surroundings around) {
        return delete.headers().lastHeader(NEW_KEY) != null
                && around.partitions() == 1
                && around.following(delete.partition())
                        .limit(2)
                        .filter(next -> next.value() != null)
                        .findFirst()
                        .filter(next -> next.headers().lastHeader(OLD_KEY) != null
                                && next.offset() <= delete.offset() + 2
                                && next.leaderEpoch().equals(delete.leaderEpoch()))
                        .isPresent();
    }

    private void refuseUnavailable(Field field) {
        if (isRead.test(field.name())) {
            throw new BadRowException("the event leaves out " + FileMessages.quote(field.name())
                    + " as unchanged, and plain rows have no earlier one to take it from: have the database send whole rows (REPLICA IDENTITY FULL),"
                    + " or read the topic with changes=log");
        }
    }

    private void findDoubts(
            ConsumerRecord<byte[], byte[]> message, ChangeEvent event, DoubtfulNulls.Listener listener) {
        if (doubts != null) {
            doubts.observe(event);
            if (event.op() == ChangeEvent.Op.UPDATE || message.headers().lastHeader(OLD_KEY) != null) {
                doubts.find(event, column -> rows.readFieldOf(column, event.after()), listener);
            }
        }
    }

    private static void refuseDoubt(Field field, int smallBytes, boolean needsEarlierRow) {
        if (needsEarlierRow) {
            throw new BadRowException(
                    "the event has NULL for " + FileMessages.quote(field.name())
                            + ", which is also how Debezium sends a large value of this type that is unchanged: have the database send whole rows (REPLICA IDENTITY FULL);"
                            + " or, if the column's values are all small, put nulls=trust in the address (KafkaInput.trustNulls)");
        }
    }
}
