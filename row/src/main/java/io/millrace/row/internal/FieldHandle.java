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

/** A {@link Field} that wraps a {@link Column} in the public interface for its type, such as {@link LongField}. */
interface FieldHandle extends Field {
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

    record OfBoolean(Column column) implements FieldHandle, BooleanField {}

    record OfLong(Column column) implements FieldHandle, LongField {}

    record OfDouble(Column column) implements FieldHandle, DoubleField {}

    record OfDecimal(Column column) implements FieldHandle, DecimalField {}

    record OfTimestamp(Column column) implements FieldHandle, TimestampField {}

    record OfString(Column column) implements FieldHandle, StringField {}

    record OfBytes(Column column) implements FieldHandle, BytesField {}

    record OfJson(Column column) implements FieldHandle, JsonField {}
}
