package io.millrace.query.internal.step;

import io.millrace.query.internal.runtime.Evaluator;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.Int128;
import io.millrace.row.internal.Text;
import io.millrace.row.internal.convert.JsonStrings;
import io.millrace.row.internal.convert.NumberText;
import java.util.List;

/**
 * Compares rows of one schema by some of their fields. JSON sorts by kind: Booleans, numbers, strings, and then the
 * rest by its text.
 */
public final class RowOrder {
    private final Key[] keys;
    private final Text left = Text.view(true);
    private final Text right = Text.view(true);
    private final JsonStrings leftString = new JsonStrings();
    private final JsonStrings rightString = new JsonStrings();
    private final NumberText number = new NumberText();

    /** One sort key. */
    public record Key(Column column, boolean descending, boolean nullsFirst) {}

    private enum JsonKind {
        BOOLEAN,
        NUMBER,
        STRING,
        OTHER
    }

    RowOrder(List<Key> keys) {
        this.keys = keys.toArray(Key[]::new);
    }

    int compare(FlatRow a, FlatRow b) {
        for (Key key : keys) {
            boolean both = a.has(key.column) && b.has(key.column);
            int order = both ? values(a, b, key.column) : Boolean.compare(b.has(key.column), a.has(key.column));
            if (order != 0) {
                return (both ? key.descending : key.nullsFirst) ? -order : order;
            }
        }
        return 0;
    }

    private int values(FlatRow a, FlatRow b, Column column) {
        int offset = column.offset();
        return switch (column.type().kind()) {
            case DOUBLE -> Evaluator.compareDoubles(a.doubleAt(offset), b.doubleAt(offset));
            case STRING, BYTES ->
                left.wrap(a.buffer(), a.bytesStart(offset), a.bytesLength(offset))
                        .compareBytes(right.wrap(b.buffer(), b.bytesStart(offset), b.bytesLength(offset)));
            case JSON -> json(left.at(a, offset), right.at(b, offset));
            default -> Int128.compare(a.highBits(column), a.slot(column), b.highBits(column), b.slot(column));
        };
    }

    private int json(Text a, Text b) {
        JsonKind kind = kindOf(a);
        double value = kind == JsonKind.NUMBER ? number.toDouble() : 0;
        long digits = number.digits();
        int exponent = number.exponent();
        int order = kind.compareTo(kindOf(b));
        if (order == 0 && kind == JsonKind.NUMBER) {
            // Whole numbers past 2^53 can share a double.
            return exponent == 0 && number.exponent() == 0
                    ? Long.compare(digits, number.digits())
                    : Evaluator.compareDoubles(value, number.toDouble());
        }
        Text first = kind == JsonKind.STRING ? leftString.content(a) : null;
        Text second = kind == JsonKind.STRING && order == 0 ? rightString.content(b) : null;
        return order != 0 ? order : first != null && second != null ? first.compareBytes(second) : a.compareBytes(b);
    }

    private JsonKind kindOf(Text json) {
        if (json.isJsonString()) {
            return JsonKind.STRING;
        }
        if (number.parse(json.bytes(), json.offset(), json.length())) {
            return JsonKind.NUMBER;
        }
        return json.length() > 0 && (json.byteAt(0) == 't' || json.byteAt(0) == 'f')
                ? JsonKind.BOOLEAN
                : JsonKind.OTHER;
    }
}
