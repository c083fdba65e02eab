package io.millrace.connectors.files.internal.json;

import io.millrace.connectors.files.internal.ReadSettings;
import io.millrace.connectors.files.internal.TextInput;
import io.millrace.connectors.files.internal.TextSource;
import io.millrace.connectors.files.internal.TimeColumns;
import io.millrace.row.RowWriter;
import io.millrace.row.diagnostic.Diagnostic;
import java.io.IOException;

/** The rows of JSON Lines, or of a JSON array of objects. */
public final class JsonSource extends TextSource {
    private final JsonRecords records;
    private final JsonRecordParser objects;
    private final JsonInference.Keys keys;
    private final JsonFields fields;
    private final TimeColumns timeColumns;

    private JsonSource(
            TextInput input, ReadSettings settings, boolean byLine, JsonInference.Keys keys, TimeColumns timeColumns) {
        super(input, settings, keys.schema());
        this.records = new JsonRecords(input, settings, byLine);
        this.objects = new JsonRecordParser(input, settings.maxRowBytes());
        this.keys = keys;
        this.timeColumns = timeColumns;
        this.fields = new JsonFields(keys, settings, () -> describe(position()));
    }

    public static TextSource open(TextInput input, ReadSettings settings) throws IOException {
        boolean byLine = JsonRecords.isByLine(input);
        JsonInference inference = new JsonInference(settings);
        inference.sample(input, byLine);
        return new JsonSource(input, settings, byLine, inference.keys(), inference.timeColumns);
    }

    @Override
    public boolean next(RowWriter row) throws IOException {
        if (!records.next()) {
            reportSkipped();
            return false;
        }
        Diagnostic broken = objects.parse();
        if (broken != null) {
            throw badRow(broken);
        }
        JsonFields.Mismatch mismatch = fields.fill(objects, row);
        if (mismatch != null) {
            throw badValue(mismatch.field(), mismatch.problem());
        }
        return true;
    }

    @Override
    protected TextSource continuedIn(TextInput next, ReadSettings live) throws IOException {
        boolean byLine = JsonRecords.isByLine(next);
        next.endSample(next.mark(), 0);
        return new JsonSource(next, live, byLine, keys, timeColumns);
    }

    @Override
    protected TimeColumns timeColumns() {
        return timeColumns;
    }

    @Override
    protected void reportSkipped() {
        fields.reportUnread();
    }
}
