package io.millrace.row.internal;

import io.millrace.row.BooleanField;
import io.millrace.row.BytesField;
import io.millrace.row.DecimalField;
import io.millrace.row.DoubleField;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.JsonField;
import io.millrace.row.LongField;
import io.millrace.row.StringField;
import io.millrace.row.TimestampField;

/** A {@link Field}: a column, under the interface of its type. */
interface Handle extends Field {
    Column column();

    static Field typed(Column column) {
        return switch (column.type().kind()) {
            case BOOLEAN -> new OfBoolean(column);
            case BIGINT -> new OfLong(column);
            case DOUBLE -> new OfDouble(column);
            case DECIMAL -> new OfDecimal(column);
            case TIMESTAMP -> new OfTimestamp(column);
            case STRING -> new OfString(column);
            case BYTES -> new OfBytes(column);
            case JSON -> new OfJson(column);
        };
    }

    @Override
    default String name() {
        return column().name();
    }

    @Override
    default FieldType type() {
        return column().type();
    }

    @Override
    default int index() {
        return column().index();
    }

    record OfBoolean(Column column) implements Handle, BooleanField {}

    record OfLong(Column column) implements Handle, LongField {}

    record OfDouble(Column column) implements Handle, DoubleField {}

    record OfDecimal(Column column) implements Handle, DecimalField {}

    record OfTimestamp(Column column) implements Handle, TimestampField {}

    record OfString(Column column) implements Handle, StringField {}

    record OfBytes(Column column) implements Handle, BytesField {}

    record OfJson(Column column) implements Handle, JsonField {}
}
