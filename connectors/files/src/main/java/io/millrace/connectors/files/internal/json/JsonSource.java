package io.millrace.connectors.files.internal.json;

import io.millrace.connectors.files.internal.Messages;
import io.millrace.connectors.files.internal.ReadSettings;
import io.millrace.connectors.files.internal.TextInput;
import io.millrace.connectors.files.internal.TextSource;
import io.millrace.connectors.files.internal.cell.FieldReader;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.RowWriter;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The rows of JSON Lines, or of a JSON array of objects. */
public final class JsonSource extends TextSource {
    private static final int MAX_KEY_WARNINGS = 10;

    private final JsonRecords records;
    private final JsonObjects objects;
    private final Map<String, FieldReader> readers;
    private final long[] lastRowByField;
    private final Set<String> warnedKeys = new HashSet<>();
    private long rowNumber;
    private long unreadValues;

    private JsonSource(TextInput input, ReadSettings settings, boolean byLine, JsonInference.Keys keys) {
        super(input, settings, keys.schema());
        this.records = new JsonRecords(input, settings, byLine);
        this.objects = new JsonObjects(input, settings.maxRowBytes());
        this.readers = keys.readers();
        this.lastRowByField = new long[keys.schema().fields().size()];
    }

    public static TextSource open(TextInput input, ReadSettings settings) throws IOException {
        boolean byLine = JsonRecords.isByLine(input);
        JsonInference inference = new JsonInference(settings);
        inference.sample(input, byLine);
        return new JsonSource(input, settings, byLine, inference.keys());
    }

    @Override
    public boolean next(RowWriter row) throws IOException {
        if (!records.next()) {
            reportSkipped();
            return false;
        }
        String broken = objects.parse();
        if (broken != null) {
            throw badRow(broken);
        }
        rowNumber++;
        List<String> keys = objects.keys();
        for (int i = 0; i < keys.size(); i++) {
            FieldReader reader = readers.get(keys.get(i));
            if (reader == null) {
                countUnread(keys.get(i));
            } else {
                read(reader, i, row);
            }
        }
        return true;
    }

    @Override
    protected TextSource continuedIn(TextInput next, ReadSettings live) throws IOException {
        boolean byLine = JsonRecords.isByLine(next);
        next.endSample(next.mark(), 0);
        return new JsonSource(next, settings, byLine, new JsonInference.Keys(schema(), readers));
    }

    @Override
    protected void reportSkipped() {
        if (unreadValues > 0) {
            settings.warn(settings.name() + ": left out " + Messages.count(unreadValues, "value")
                    + " under keys that the sample lacked");
            unreadValues = 0;
        }
    }

    private void read(FieldReader reader, int cell, RowWriter row) {
        Field field = reader.field();
        if (lastRowByField[field.index()] == rowNumber) {
            throw badValue(
                    field,
                    "the object has this key twice, the second time with "
                            + Messages.quote(objects.cells().text(cell)) + ": remove one");
        }
        lastRowByField[field.index()] = rowNumber;
        String problem = reader.read(objects.cells(), cell, row);
        if (problem != null) {
            throw badValue(field, problem);
        }
    }

    private void countUnread(String key) {
        unreadValues++;
        if (warnedKeys.size() < MAX_KEY_WARNINGS && warnedKeys.add(key)) {
            settings.warn(describe(position()) + ": the key " + Messages.quote(key)
                    + " first appears after the sample, and is left out: read it with "
                    + Messages.schemaFlag(key, FieldType.JSON));
        }
    }
}
