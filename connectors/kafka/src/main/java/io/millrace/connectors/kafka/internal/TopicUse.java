package io.millrace.connectors.kafka.internal;

import io.millrace.connectors.files.internal.ReadSettings;
import io.millrace.connectors.kafka.KafkaChanges;
import io.millrace.connectors.kafka.internal.client.ReadPlan;
import io.millrace.connectors.kafka.internal.debezium.PlainJournal;
import io.millrace.engine.Changes;
import io.millrace.row.Field;
import io.millrace.row.Schema;
import io.millrace.row.diagnostic.DiagnosedIOException;
import io.millrace.row.diagnostic.Remedy;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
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

    /** In the schema of rows that may share a key. */
    static final String BETWEEN_NAMES = ",\t";

    private static final Remedy START_OVER = Remedy.of("start over with a new journal folder and new outputs");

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
     * @param journal what stops such rows of Debezium's at a change that they can't follow
     * @param distinctBy where messages may share a key, the fields that tell their rows apart, or none if each is a row of its own
     */
    record Form(
            KafkaChanges changes,
            boolean isAsRecorded,
            Deletes deletes,
            @Nullable PlainJournal journal,
            List<String> distinctBy) {
        static Form plain(Deletes deletes) {
            return new Form(KafkaChanges.NONE, false, deletes, null, List.of());
        }

        static Form of(KafkaChanges changes) {
            return new Form(changes, false, Deletes.NOTHING, null, List.of());
        }

        static Form groups(List<String> distinctBy) {
            return new Form(KafkaChanges.SHARED, false, Deletes.NOTHING, null, distinctBy);
        }

        static Form asRecorded(@Nullable PlainJournal journal) {
            return new Form(KafkaChanges.NONE, true, Deletes.NOTHING, journal, List.of());
        }
    }

    /** For a table in Java, whose lookups are yet to be added. */
    TopicUse asTable() {
        return new TopicUse(true, List.of(), recorded);
    }

    Form formOf(ReadPlan reading, MessageLayout layout, MessageSampler sample) throws IOException {
        ReadSettings read = layout.columns().read();
        Optional<Changes> earlier = Optional.ofNullable(recorded).flatMap(Changes::of);
        Optional<String> distinction = earlier.flatMap(Changes::distinction);
        boolean wasPlain = recorded != null && earlier.isEmpty();
        KafkaChanges asked = reading.changes();
        if (asked == KafkaChanges.SHARED && reading.isDebezium()) {
            throw new IOException(
                    "Debezium gives each row a key of its own: leave changes=shared out of the address of "
                            + read.name());
        }
        // A log differs from plain rows chiefly by its kinds, so a job that doesn't read those can go on.
        if (wasPlain
                && asked != null
                && asked != KafkaChanges.NONE
                && (asked != KafkaChanges.LOG || read.uses(Changes.KIND))) {
            throw new DiagnosedIOException(
                    "the journal has the messages of " + read.name()
                            + " as plain rows, without the keys that changes need",
                    Remedy.of("leave 'changes' out of the address"),
                    START_OVER);
        }
        List<String> names = layout.schema().fields().stream()
                .map(Field::name)
                .filter(name -> lookedUpBy.stream().anyMatch(name::equalsIgnoreCase))
                .toList();
        if (asked == KafkaChanges.SHARED && distinction.isEmpty()) {
            return Form.groups(names);
        }
        if (asked != null && asked != KafkaChanges.SHARED) {
            return asked == KafkaChanges.LOG && wasPlain ? Form.asRecorded(null) : Form.of(asked);
        }
        if (reading.isDebezium()) {
            return wasPlain ? ofPlainEvents(reading, read, names) : Form.of(KafkaChanges.UPSERT);
        }
        if (distinction.isPresent()) {
            return asGrouped(distinction.get(), names, read);
        }
        if (!isTable && lookedUpBy.isEmpty()) {
            return Form.plain(Deletes.NOTHING);
        }
        if (earlier.isPresent()) {
            return Form.of(KafkaChanges.UPSERT);
        }
        if (isTable && reading.stopsAtEnd()) {
            return Form.plain(isCompacted(sample) ? Deletes.AS_COMPACTION : Deletes.BY_TOMBSTONES);
        }
        KeyEvidence keys = new KeyEvidence(layout, names);
        sample.visitLast(KeyEvidence.MAX_MESSAGES, keys::add);
        if (wasPlain && isTable && keys.haveTombstone()) {
            throw staleTable(read, "tombstones");
        }
        return wasPlain || keys.areAllMissing() ? Form.plain(Deletes.REFUSED) : byEvidence(keys, names, sample);
    }

    /** Changes keep their rows. A stream may have a new key in each message, so that takes a sign that its keys come again. */
    private Form byEvidence(KeyEvidence keys, List<String> names, MessageSampler sample) throws IOException {
        Predicate<String> isKey = Envelope.KAFKA_KEY.name()::equalsIgnoreCase;
        if (isCompacted(sample)
                || (lookedUpBy.stream().anyMatch(isKey) && names.stream().allMatch(isKey))) {
            return Form.of(KafkaChanges.UPSERT);
        }

        return keys.haveTombstone() || keys.areLookedUp() || isTable ? Form.groups(names) : Form.plain(Deletes.REFUSED);
    }

    /** A row that has replaced another is in the journal so, and no lookup by a further field can tell the two apart. */
    private static Form asGrouped(String distinction, List<String> names, ReadSettings read) throws IOException {
        List<String> earlier = distinction.isEmpty() ? List.of() : List.of(distinction.split(BETWEEN_NAMES, -1));
        if (!earlier.isEmpty() && (names.isEmpty() || !earlier.containsAll(names))) {
            throw new DiagnosedIOException(
                    "the journal has only the last message of " + read.name() + " for each key and "
                            + String.join(", ", earlier) + ", and the pipeline now tells more of them apart",
                    Remedy.of("look its rows up by those fields alone"),
                    START_OVER);
        }
        return Form.groups(earlier);
    }

    private Form ofPlainEvents(ReadPlan reading, ReadSettings read, List<String> names) throws IOException {
        if (isTable && !reading.stopsAtEnd()) {
            throw staleTable(read, "updates and deletes");
        }
        read.warn(read.name()
                + ": the journal has its events as plain rows, so decimals and times are not decoded, and the job stops at a change that takes a row back: "
                + PlainJournal.START_OVER.advice());
        return Form.asRecorded(new PlainJournal(names));
    }

    private static IOException staleTable(ReadSettings read, String changes) {
        return new DiagnosedIOException(
                "the journal has " + read.name() + " as a table of plain rows, which can't follow its " + changes,
                PlainJournal.START_OVER,
                Remedy.of("to keep the table as the journal has it, put stop=end in the address"));
    }

    private static boolean isCompacted(MessageSampler sample) throws IOException {
        return sample.cluster().isCompacted().orElse(false);
    }
}
