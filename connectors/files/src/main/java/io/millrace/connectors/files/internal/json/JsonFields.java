package io.millrace.connectors.files.internal.json;

import io.millrace.connectors.files.internal.ReadSettings;
import io.millrace.connectors.files.internal.cell.FieldReader;
import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.connectors.files.internal.text.FileRemedies;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.RowWriter;
import io.millrace.row.diagnostic.Diagnostic;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Fills rows from parsed objects, and counts the values that no field takes. One thread owns it. */
final class JsonFields {
    private static final int MAX_KEY_WARNINGS = 10;

    private final Map<String, FieldReader> readers;
    private final ReadSettings settings;
    private final Supplier<String> place;
    private final long[] lastRowByField;
    private final Set<String> warnedKeys = new HashSet<>();
    private long rowNumber;
    private long unreadValues;

    /** A value that its field can't take. */
    record Mismatch(Field field, Diagnostic problem) {}

    JsonFields(JsonInference.Keys keys, ReadSettings settings, Supplier<String> place) {
        this.readers = keys.readers();
        this.settings = settings;
        this.place = place;
        this.lastRowByField = new long[keys.schema().fields().size()];
    }

    @Nullable
    Mismatch fill(JsonRecordParser objects, RowWriter row) {
        rowNumber++;
        List<String> keys = objects.keys();
        for (int i = 0; i < keys.size(); i++) {
            FieldReader reader = readers.get(keys.get(i));
            if (reader == null) {
                countUnread(keys.get(i));
                continue;
            }
            Field field = reader.field();
            Diagnostic problem = lastRowByField[field.index()] == rowNumber
                    ? FileMessages.badRow("the object has this key twice, the second time with "
                            + settings.quote(objects.cells().text(i)) + ": remove one")
                    : reader.read(objects.cells(), i, row);
            if (problem != null) {
                return new Mismatch(field, problem);
            }
            lastRowByField[field.index()] = rowNumber;
        }
        return null;
    }

    void reportUnread() {
        if (unreadValues > 0) {
            settings.warn(settings.name() + ": left out " + FileMessages.count(unreadValues, "value")
                    + " under keys that the sample lacked");
            unreadValues = 0;
        }
    }

    private void countUnread(String key) {
        unreadValues++;
        if (warnedKeys.size() < MAX_KEY_WARNINGS && settings.quoting().showsKey(key) && warnedKeys.add(key)) {
            settings.warn(
                    place.get() + ": the key " + FileMessages.quote(key)
                            + " first appears after the sample, and is left out",
                    FileRemedies.declaring("read it with", key, FieldType.JSON));
        }
    }
}
