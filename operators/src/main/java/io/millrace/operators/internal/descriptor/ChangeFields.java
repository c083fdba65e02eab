package io.millrace.operators.internal.descriptor;

import io.millrace.row.Field;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The fields by which a row says what it changes in a table. They are part of an input's schema, so a journal has all that a replay needs.
 * Journals store their names and the kinds' words, so neither can change.
 *
 * @param table the table's own fields
 * @param previousKey null if no change can give a row another key
 * @param unchanged null if every change has the whole row
 * @param group null unless each row is one of a group, all of which a delete of the group's key removes
 */
public record ChangeFields(
        Schema table,
        Form form,
        StringField kind,
        StringField key,
        @Nullable StringField previousKey,
        @Nullable StringField unchanged,
        @Nullable StringField group) {
    /** The field in which results say what they change. */
    public static final String RESULT_KIND = "change_kind";
    /** Follows each name among the unchanged fields. No database allows it in a name. */
    public static final char NAME_END = 0;

    /**
     * Among the unchanged fields, an entry of one of these marks, a name, the mark again and a number says that the field's NULL may stand for an
     * unchanged value, if that takes more than so many bytes in its database. After the first mark, it is a true NULL where no earlier row is known.
     */
    public static final char DOUBT_IF_KNOWN = 1;

    public static final char DOUBT = 2;

    /**
     * Among the unchanged fields, this mark and a number say that the change may be a repeat, and when it was sent, in milliseconds. Its previous key
     * is then what it shares with its repeats.
     */
    public static final char SENT_AT = 3;

    /** Starts the name of a group's field. The rest is what tells a group's rows apart, in its source's words. */
    public static final String GROUP = "$group:";

    public static final String KEY = "$key";
    public static final String PREVIOUS_KEY = "$previous_key";
    public static final String UNCHANGED = "$unchanged";

    /** What the changes stand for. Each has its own name for the field that holds the kind. */
    public enum Form {
        /** A database's table, in which every row counts. */
        TABLE("$change"),
        /** Messages that replace their key's last. A lookup by another field takes the latest of them. */
        MESSAGES("$message"),
        /** Events, none of which takes another back. */
        LOG("$logged_change");

        public final String kindField;

        Form(String kindField) {
            this.kindField = kindField;
        }
    }

    /** What one row does. */
    public enum Kind {
        INSERT,
        UPDATE,
        DELETE,
        TRUNCATE,
        SNAPSHOT_START,
        SNAPSHOT_END;

        private static final Kind[] ALL = values();

        public final String word = name().toLowerCase(Locale.ROOT);
    }

    /** Empty for a schema of plain rows. */
    public static Optional<ChangeFields> of(Schema schema) {
        StringField key = textNamed(schema, KEY);
        for (Form form : Form.values()) {
            StringField kind = textNamed(schema, form.kindField);
            if (kind != null && key != null) {
                StringField previousKey = textNamed(schema, PREVIOUS_KEY);
                StringField unchanged = textNamed(schema, UNCHANGED);
                StringField group = schema.fields().stream()
                        .filter(field -> field.name().startsWith(GROUP))
                        .findFirst()
                        .map(field -> textNamed(schema, field.name()))
                        .orElse(null);
                List<@Nullable Field> own = Arrays.asList(kind, key, previousKey, unchanged, group);
                Schema.Builder table = Schema.builder();
                schema.fields().stream()
                        .filter(field -> !own.contains(field))
                        .forEach(field -> table.field(field.name(), field.type()));
                return Optional.of(new ChangeFields(table.build(), form, kind, key, previousKey, unchanged, group));
            }
        }
        return Optional.empty();
    }

    /** These fields, and then {@link #RESULT_KIND}. */
    public static Schema withResultKind(Schema rows) {
        Schema.Builder output = Schema.builder();
        rows.fields().forEach(field -> output.field(field.name(), field.type()));
        return output.string(RESULT_KIND).build();
    }

    /** The names of the fields that hold keys. */
    public Set<String> keyNames() {
        return group == null ? Set.of(KEY, PREVIOUS_KEY) : Set.of(KEY, PREVIOUS_KEY, group.name());
    }

    /** The rows that later steps get. */
    public Schema output() {
        return form == Form.LOG ? withResultKind(table) : table;
    }

    /** Null if the row names no known kind. */
    public @Nullable Kind kindOf(Row row) {
        if (!row.isNull(kind)) {
            for (Kind each : Kind.ALL) {
                if (row.contentEquals(kind, each.word)) {
                    return each;
                }
            }
        }
        return null;
    }

    /** Whether the row only says that a snapshot starts or ends. */
    public boolean marksSnapshot(Row row) {
        Kind own = kindOf(row);
        return own == Kind.SNAPSHOT_START || own == Kind.SNAPSHOT_END;
    }

    /** Whether the row only removes rows or marks a snapshot, and so may lack a time. */
    public boolean needsNoTime(Row row) {
        Kind own = kindOf(row);
        return own != null && own != Kind.INSERT && own != Kind.UPDATE;
    }

    private static @Nullable StringField textNamed(Schema schema, String name) {
        return schema.find(name).orElse(null) instanceof StringField text ? text : null;
    }
}
