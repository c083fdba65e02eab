package io.millrace.connectors.files.internal;

import io.millrace.connectors.files.internal.text.RowFormatter;
import io.millrace.connectors.files.internal.text.ValueText;
import io.millrace.row.Field;
import io.millrace.row.Row;
import io.millrace.row.Schema;

/** Formats a row as one line: its values with spaces between, and NULL as nothing. A line break in a value is written as its escape. */
record PlainFormatter(Schema schema, StringBuilder text) implements RowFormatter {
    @Override
    public void append(Row row) {
        for (Field field : schema.fields()) {
            String value = ValueText.of(row, field);
            text.append(field.index() == 0 ? "" : " ")
                    .append(value == null ? "" : value.replace("\n", "\\n").replace("\r", "\\r"));
        }
        text.append('\n');
    }

    @Override
    public String tag() {
        return "text";
    }
}
