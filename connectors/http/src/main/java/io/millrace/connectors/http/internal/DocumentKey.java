package io.millrace.connectors.http.internal;

import io.millrace.connectors.files.internal.text.ValueText;
import io.millrace.row.BadRowException;
import io.millrace.row.DecimalField;
import io.millrace.row.DoubleField;
import io.millrace.row.Field;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Collectors;

/** The text of a row's key, which differs for any two keys. Documents are stored under it, so its form can never change. Immutable. */
final class DocumentKey {
    private final List<Field> fields;

    DocumentKey(Schema schema, List<String> names) {
        this.fields = names.stream().map(schema::field).distinct().toList();
    }

    String of(Row row) {
        if (fields.size() == 1) {
            return textOf(row, fields.get(0));
        }
        return fields.stream()
                .map(field -> textOf(row, field).replace("\\", "\\\\").replace("|", "\\|"))
                .collect(Collectors.joining("|"));
    }

    /** Equal numbers are one key, whatever their types. */
    private static String textOf(Row row, Field field) {
        String text = ValueText.of(row, field);
        if (text == null) {
            throw new BadRowException("its key '" + field.name() + "' is NULL");
        }
        boolean isNumber =
                field instanceof DecimalField || (field instanceof DoubleField real && Double.isFinite(row.get(real)));
        return isNumber ? new BigDecimal(text).stripTrailingZeros().toPlainString() : text;
    }
}
