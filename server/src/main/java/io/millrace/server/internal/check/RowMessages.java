package io.millrace.server.internal.check;

import io.millrace.connectors.files.internal.json.JsonFormatter;
import io.millrace.connectors.files.internal.text.ValueText;
import io.millrace.row.Field;
import io.millrace.row.Row;
import io.millrace.server.internal.api.Cell;
import io.millrace.server.internal.api.Column;
import java.util.List;
import java.util.Optional;

/** Rows and their fields, as the API gives them. */
public final class RowMessages {
    /** The text of the rows in one answer, past which no further row is added. */
    public static final int MAX_CHARS = 1 << 20;

    private RowMessages() {}

    public static List<Column> columns(List<Field> fields) {
        return fields.stream()
                .map(field -> Column.newBuilder()
                        .setName(field.name())
                        .setType(field.type().toString())
                        .build())
                .toList();
    }

    public static io.millrace.server.internal.api.Row row(Row row, List<Field> fields) {
        StringBuilder json = new StringBuilder();
        new JsonFormatter(fields, json).append(row);
        var message = io.millrace.server.internal.api.Row.newBuilder()
                .setJson(json.toString().stripTrailing());
        for (Field field : fields) {
            Cell.Builder cell = message.addCellsBuilder();
            Optional.ofNullable(ValueText.of(row, field)).ifPresent(cell::setText);
        }
        return message.build();
    }
}
