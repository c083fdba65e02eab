package io.millrace.engine;

import io.millrace.operators.internal.descriptor.ChangeFields;
import io.millrace.row.Field;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Fills the rows of an input that are a table's inserts, updates and deletes. Such an input has a schema from {@link #tableOf}, {@link
 * #messagesOf} or {@link #logOf}, and the stream that {@link Pipeline#input} or {@link Pipeline#table} gives for it has only the table's own fields.
 *
 * <p>A key is any text that is the same for all changes of one row. The table's fields are set as usual, by handles of the input's schema.
 * Immutable; any thread may use it.
 */
public final class Changes {
    /** The last field of a log's rows, and of the rows that a sink gets of a table's changes: {@code insert}, {@code update} or {@code delete}. */
    public static final String KIND = ChangeFields.RESULT_KIND;

    private final ChangeFields fields;

    private Changes(ChangeFields fields) {
        this.fields = fields;
    }

    /** The schema of a table's changes. Each takes the place of its key's earlier row in lookups, running aggregates and sinks. */
    public static Schema tableOf(Schema table) {
        return schemaOf(table, ChangeFields.Form.TABLE);
    }

    /** The same for messages with keys. Where several have the value that a SQL join looks up, it takes the latest, and the row is not a bad one. */
    public static Schema messagesOf(Schema table) {
        return schemaOf(table, ChangeFields.Form.MESSAGES);
    }

    /**
     * The same where messages may share a key. Each is a row of its key's group, and a {@link #delete} of that key removes them all.
     *
     * @param distinction what tells a group's rows apart. The schema keeps these words, so that a later start can see whether its own are the same.
     */
    public static Schema groupsOf(Schema table, String distinction) {
        Schema.Builder schema = Schema.builder();
        messagesOf(table).fields().forEach(field -> schema.field(field.name(), field.type()));
        return schema.string(ChangeFields.GROUP + distinction).build();
    }

    /** The schema of changes that are read as events. Each gives a whole row and its {@link #KIND}, a delete too, and none takes another back. */
    public static Schema logOf(Schema table) {
        return schemaOf(table, ChangeFields.Form.LOG);
    }

    /** For rows of this schema; empty if those are plain rows. */
    public static Optional<Changes> of(Schema schema) {
        return ChangeFields.of(schema).map(Changes::new);
    }

    /** The table's own fields. */
    public Schema table() {
        return fields.table();
    }

    /** As it was given to {@link #groupsOf}; empty for any other schema. */
    public Optional<String> distinction() {
        return Optional.ofNullable(fields.group()).map(field -> field.name().substring(ChangeFields.GROUP.length()));
    }

    /** Makes a row an insert into a group. Its key is that of no group, and of no row in another. */
    public RowWriter insert(RowWriter row, CharSequence group, CharSequence key) {
        if (fields.group() == null) {
            throw new IllegalStateException("the schema has no groups: make it with Changes.groupsOf");
        }
        return insert(row, key).set(fields.group(), group);
    }

    /** Makes a row an insert, or a row of a snapshot. It replaces any row of its key, and does nothing if it equals that. */
    public RowWriter insert(RowWriter row, CharSequence key) {
        return mark(row, ChangeFields.Kind.INSERT).set(fields.key(), key);
    }

    /** Makes a row an update. It inserts where its key has no row. */
    public RowWriter update(RowWriter row, CharSequence key) {
        return mark(row, ChangeFields.Kind.UPDATE).set(fields.key(), key);
    }

    /** Makes a row an update that changes the key too. */
    public RowWriter update(RowWriter row, CharSequence previousKey, CharSequence key) {
        return update(row, key).set(require(fields.previousKey(), ChangeFields.PREVIOUS_KEY), previousKey);
    }

    /** Says that an update lacks this field's value, which stays as it was. It allocates. */
    public RowWriter unchanged(RowWriter row, Field field) {
        return listUnchanged(row, field.name());
    }

    /**
     * Says that a change's NULL in this array or record may stand for a large value that it left as it was. The change is a bad row where that can't be ruled out. It allocates.
     *
     * @param smallBytes up to this size in its database, a value is always sent
     * @param needsEarlierRow whether it is a bad row too if the key's earlier row is not known
     */
    public RowWriter doubtfulNull(RowWriter row, Field field, int smallBytes, boolean needsEarlierRow) {
        char mark = needsEarlierRow ? ChangeFields.DOUBT : ChangeFields.DOUBT_IF_KNOWN;
        return listUnchanged(row, mark + field.name() + mark + Math.max(0, smallBytes));
    }

    /**
     * Has a change dropped if it repeats an earlier one. That is one with the same identity, though inserts that were sent within a second are
     * equal rows, and all count. The job keeps each identity. The change can't give its row another key. It allocates.
     *
     * @param identity the key of no row
     */
    public RowWriter mayRepeat(RowWriter row, CharSequence identity, long sentAtMs) {
        row.set(require(fields.previousKey(), ChangeFields.PREVIOUS_KEY), identity);
        return listUnchanged(row, ChangeFields.SENT_AT + Long.toString(Math.max(0, sentAtMs)));
    }

    /** Makes a row a delete. It needs no other field, and no time. */
    public RowWriter delete(RowWriter row, CharSequence key) {
        return mark(row, ChangeFields.Kind.DELETE).set(fields.key(), key);
    }

    /** Makes a row delete all that the table has. */
    public RowWriter truncate(RowWriter row) {
        return mark(row, ChangeFields.Kind.TRUNCATE);
    }

    /** Makes a row say that all of the table follows, as inserts. So a snapshot can be read again, and only what differs has an effect. */
    public RowWriter startSnapshot(RowWriter row) {
        return mark(row, ChangeFields.Kind.SNAPSHOT_START);
    }

    /** Makes a row delete all that has not come since the last {@link #startSnapshot}. */
    public RowWriter endSnapshot(RowWriter row) {
        return mark(row, ChangeFields.Kind.SNAPSHOT_END);
    }

    private RowWriter listUnchanged(RowWriter row, String entry) {
        StringField names = require(fields.unchanged(), ChangeFields.UNCHANGED);
        return row.set(names, (row.isNull(names) ? "" : row.get(names)) + entry + ChangeFields.NAME_END);
    }

    private RowWriter mark(RowWriter row, ChangeFields.Kind kind) {
        return row.set(fields.kind(), kind.word);
    }

    private static StringField require(@Nullable StringField field, String name) {
        if (field == null) {
            throw new IllegalStateException("the schema has no field '" + name + "': make it with Changes.tableOf");
        }
        return field;
    }

    private static Schema schemaOf(Schema table, ChangeFields.Form form) {
        Schema.Builder schema = Schema.builder();
        table.fields().forEach(field -> schema.field(field.name(), field.type()));
        return schema.string(form.kindField)
                .string(ChangeFields.KEY)
                .string(ChangeFields.PREVIOUS_KEY)
                .string(ChangeFields.UNCHANGED)
                .build();
    }
}
