package io.millrace.connectors.kafka.internal;

import io.millrace.connectors.files.internal.ReadSettings;
import io.millrace.connectors.kafka.KafkaChanges;
import io.millrace.connectors.kafka.internal.client.ReadPlan;
import io.millrace.engine.Changes;
import io.millrace.row.Field;
import io.millrace.row.Schema;
import io.millrace.row.diagnostic.DiagnosedIOException;
import io.millrace.row.diagnostic.Remedy;
import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a pipeline does with a topic, which decides whether its messages are changes where the user has not.
 *
 * @param lookedUpBy the fields that lookups go by, where they are all that reads it
 * @param recorded its schema in the job's journal
 */
public record TopicUse(
        boolean isTable, List<String> lookedUpBy, @Nullable Schema recorded) {
    public static final TopicUse UNKNOWN = new TopicUse(false, List.of(), null);

    /** What becomes of a tombstone among plain rows. */
    enum Deletes {
        /** It is a row of NULLs. */
        NOTHING,
        /** It is a bad row, since a lookup would keep what it deletes. */
        REFUSED,
        /** It is left out, with its key's earlier messages. */
        BY_TOMBSTONES,
        /** So is any message that a later one replaces. */
        AS_COMPACTION;

        boolean takesTwoPasses() {
            return this == BY_TOMBSTONES || this == AS_COMPACTION;
        }
    }

    /**
     * How the messages become rows.
     *
     * @param isAsRecorded whether they stay plain and undecoded only because a journal has them so
     */
    record Form(KafkaChanges changes, boolean isAsRecorded, Deletes deletes) {
        static Form plain(Deletes deletes) {
            return new Form(KafkaChanges.NONE, false, deletes);
        }
    }

    /** For a table in Java, whose lookups are yet to be added. It goes by its messages' keys. */
    TopicUse asTable() {
        return new TopicUse(true, List.of(Envelope.KAFKA_KEY.name()), recorded);
    }

    Form formOf(ReadPlan reading, MessageLayout layout, MessageSampler sample) throws IOException {
        ReadSettings read = layout.columns().read();
        boolean wasPlain = recorded != null && Changes.of(recorded).isEmpty();
        KafkaChanges asked = reading.changes();
        // A log differs from plain rows chiefly by its kinds, so a job that doesn't read those can go on.
        if (wasPlain && (asked == KafkaChanges.UPSERT || (asked == KafkaChanges.LOG && read.uses(Changes.KIND)))) {
            throw new DiagnosedIOException(
                    "the journal has the messages of " + read.name()
                            + " as plain rows, without the keys that changes need",
                    Remedy.of("leave 'changes' out of the address"),
                    Remedy.of("start over with a new journal folder and new outputs"));
        }
        if (asked == KafkaChanges.NONE || (asked != null && !wasPlain)) {
            return new Form(asked, false, Deletes.NOTHING);
        }
        if (asked == null && !reading.isDebezium()) {
            boolean hadChanges = recorded != null && !wasPlain;
            if (!isTable && lookedUpBy.isEmpty()) {
                return Form.plain(Deletes.NOTHING);
            }
            if (!hadChanges && isTable && reading.stopsAtEnd()) {
                return Form.plain(isCompacted(sample) ? Deletes.AS_COMPACTION : Deletes.BY_TOMBSTONES);
            }
            if (!hadChanges && !holdsCurrentRows(layout, sample)) {
                return Form.plain(Deletes.REFUSED);
            }
        }
        if (wasPlain) {
            read.warn(
                    read.name() + ": the journal has its messages as plain rows, so they stay that, and "
                            + (reading.isDebezium()
                                    ? "an update is one more row, a delete removes none, and decimals and times are not decoded"
                                    : "a tombstone deletes nothing")
                            + ". To follow the changes, start over with a new journal folder and new outputs; on a server, add changes=upsert to the address");
        }
        return new Form(wasPlain ? KafkaChanges.NONE : KafkaChanges.UPSERT, wasPlain, Deletes.NOTHING);
    }

    /** Changes keep a row for each key. A stream may have a new key in each message, so that takes a sign that its keys come again. */
    private boolean holdsCurrentRows(MessageLayout layout, MessageSampler sample) throws IOException {
        KeyEvidence keys = new KeyEvidence(layout, lookedUpBy);
        sample.visitLast(KeyEvidence.MAX_MESSAGES, keys::add);
        if (keys.areAllMissing()) {
            return false;
        }
        return isCompacted(sample)
                || goesByMessageKey(layout.schema())
                || (!keys.areShared() && (isTable || keys.haveTombstone() || keys.areLookedUp()));
    }

    /** A name that the rows lack is the other side's. */
    private boolean goesByMessageKey(Schema rows) {
        Predicate<String> isKey = Envelope.KAFKA_KEY.name()::equalsIgnoreCase;
        return lookedUpBy.stream().anyMatch(isKey)
                && rows.fields().stream()
                        .map(Field::name)
                        .filter(isKey.negate())
                        .noneMatch(name -> lookedUpBy.stream().anyMatch(name::equalsIgnoreCase));
    }

    private static boolean isCompacted(MessageSampler sample) throws IOException {
        return sample.cluster().isCompacted().orElse(false);
    }
}
