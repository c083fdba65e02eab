package io.millrace.connectors.files.internal.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.millrace.connectors.files.internal.ReadSettings;
import io.millrace.connectors.files.internal.TextInput;
import io.millrace.connectors.files.internal.TextSource;
import io.millrace.connectors.files.internal.TimeColumns;
import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.connectors.files.internal.text.FileRemedies;
import io.millrace.connectors.files.internal.text.JsonText;
import io.millrace.row.BadRowException;
import io.millrace.row.RowWriter;
import io.millrace.row.diagnostic.Diagnostic;
import java.io.IOException;

/** The rows of JSON, however they are framed. */
public final class JsonSource extends TextSource {
    private final JsonRecords records;
    private final JsonRecordParser objects;
    private final JsonInference.Keys keys;
    private final JsonFields fields;
    private final NestedMasks nested;
    private final TimeColumns timeColumns;
    private final boolean isPrefixed;

    private JsonSource(
            TextInput input,
            ReadSettings settings,
            JsonRecords.Framing framing,
            JsonInference.Keys keys,
            TimeColumns timeColumns) {
        super(input, settings, keys.schema());
        this.records = framing.records(input, settings);
        this.isPrefixed = framing == JsonRecords.Framing.PREFIXED_LINES;
        this.objects = new JsonRecordParser(records.text(), settings);
        this.keys = keys;
        this.nested = new NestedMasks(keys.schema());
        this.timeColumns = timeColumns;
        this.fields = new JsonFields(keys, settings, () -> describe(position()));
    }

    public static TextSource open(TextInput input, ReadSettings settings, boolean isPrefixed) throws IOException {
        JsonRecords.Framing framing = framingOf(input, settings, isPrefixed);
        JsonInference inference = new JsonInference(settings);
        inference.sample(input, framing);
        return new JsonSource(input, settings, framing, inference.keys(), inference.timeColumns);
    }

    @Override
    public boolean next(RowWriter row) throws IOException {
        if (!records.next()) {
            reportSkipped();
            return false;
        }
        Diagnostic broken = objects.parse();
        if (broken != null) {
            throw badRow(input.isTooLong() ? tooLong(broken) : broken);
        }
        JsonFields.Mismatch mismatch = fields.fill(objects, row);
        if (mismatch != null) {
            throw badValue(mismatch.field(), mismatch.problem());
        }
        try {
            nested.lift(row);
        } catch (BadRowException unfit) {
            throw badRow(unfit.diagnostic());
        }
        return true;
    }

    @Override
    protected TextSource continuedIn(TextInput next, ReadSettings live) throws IOException {
        JsonRecords.Framing framing = framingOf(next, live, isPrefixed);
        next.endSample(next.mark(), 0);
        return new JsonSource(next, live, framing, keys, timeColumns);
    }

    @Override
    protected TimeColumns timeColumns() {
        return timeColumns;
    }

    @Override
    protected void reportSkipped() {
        fields.reportUnread();
    }

    private static JsonRecords.Framing framingOf(TextInput input, ReadSettings settings, boolean isPrefixed)
            throws IOException {
        return isPrefixed ? JsonRecords.Framing.PREFIXED_LINES : JsonRecords.Framing.of(input, settings);
    }

    /** A record that is long because of an array of objects may be a whole document, around the rows. */
    private Diagnostic tooLong(Diagnostic problem) throws IOException {
        String array = "";
        try (JsonParser parser = JsonText.FACTORY.createParser(
                input.chars(), input.start(), Math.min(input.length(), settings.maxRowBytes()))) {
            while (parser.nextToken() != null) {
                if (parser.currentToken() == JsonToken.START_ARRAY) {
                    String key = parser.getParsingContext().pathAsPointer().toString();
                    array = parser.nextToken() == JsonToken.START_OBJECT ? key : "";
                    while (parser.currentToken() != JsonToken.END_ARRAY) {
                        parser.skipChildren();
                        parser.nextToken();
                    }
                    array = "";
                }
            }
        } catch (JsonProcessingException whereItIsCut) {
            if (!array.isEmpty() && !isPrefixed && !(records instanceof WrappedJson)) {
                return FileMessages.badRow(
                        problem.message(),
                        FileRemedies.ROWS_IN.advise(
                                "take the elements of its array for the rows with",
                                FileMessages.printable(array.substring(1).replace('/', '.'))),
                        FileRemedies.MAX_ROW_SIZE.advise("raise"));
            }
        }
        return problem;
    }
}
