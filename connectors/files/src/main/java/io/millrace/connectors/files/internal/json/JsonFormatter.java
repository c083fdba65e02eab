package io.millrace.connectors.files.internal.json;

import io.millrace.connectors.files.internal.text.JsonText;
import io.millrace.connectors.files.internal.text.RowFormatter;
import io.millrace.connectors.files.internal.text.ValueText;
import io.millrace.row.DoubleField;
import io.millrace.row.Field;
import io.millrace.row.JsonField;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.util.List;

/** Formats each row as one valid JSON object on one line. What JSON has no form for, such as NaN, becomes a string. */
public final class JsonFormatter implements RowFormatter {
    private final List<Field> fields;
    private final List<String> keys;
    private final StringBuilder text;

    public JsonFormatter(Schema schema, StringBuilder text) {
        this(schema.fields(), text);
    }

    /** For some of a row's fields. */
    public JsonFormatter(List<Field> fields, StringBuilder text) {
        this.fields = fields;
        this.keys = fields.stream()
                .map(field ->
                        (field.index() == fields.get(0).index() ? "{" : ",") + JsonText.string(field.name()) + ":")
                .toList();
        this.text = text;
    }

    @Override
    public void append(Row row) {
        for (int i = 0; i < fields.size(); i++) {
            text.append(keys.get(i));
            appendValue(row, fields.get(i));
        }
        text.append("}\n");
    }

    @Override
    public String tag() {
        return "jsonl";
    }

    private void appendValue(Row row, Field field) {
        if (field instanceof JsonField json && !row.isNull(field)) {
            text.append(JsonText.valid(row.get(json)));
            return;
        }
        String value = ValueText.of(row, field);
        if (value != null && isString(row, field)) {
            JsonText.appendString(value, text);
        } else {
            text.append(value == null ? "null" : value);
        }
    }

    private static boolean isString(Row row, Field field) {
        return switch (field.type().kind()) {
            case BOOLEAN, BIGINT, DECIMAL, JSON -> false;
            case DOUBLE -> !Double.isFinite(row.get((DoubleField) field));
            case TIMESTAMP, STRING, BYTES -> true;
        };
    }
}
