package io.millrace.row.internal;

import io.millrace.row.BooleanField;
import io.millrace.row.BytesField;
import io.millrace.row.DecimalField;
import io.millrace.row.DoubleField;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.JsonField;
import io.millrace.row.LongField;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import io.millrace.row.TimestampField;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Where one field lies in a row. Every {@link Field} is a column.
 *
 * <pre>
 * | presence: 8 bytes for each 64 fields | one slot for each field | variable bytes |
 *
 * presence bit   1 if the field has a value, so a zeroed row is all NULL
 * slot, 8 bytes  BOOLEAN 0 or 1; BIGINT; DOUBLE's bits; TIMESTAMP; unscaled DECIMAL of up to 18 digits;
 *                STRING, BYTES, JSON: offset from the row's start (low 32 bits) and length (high 32 bits)
 * slot, 16 bytes unscaled DECIMAL past 18 digits: low long, then high long
 * </pre>
 *
 * <p>The slot of a NULL is zero.
 */
public abstract class Column implements Field {
    public static final int MAX_NARROW_PRECISION = 18;

    private final String name;
    private final FieldType type;
    private final int index;
    private final int offset;
    private final int presenceOffset;
    private final long presenceMask;
    private final String layoutId;
    private final boolean variable;
    private final boolean wide;

    private record Place(String name, FieldType type, int index, int offset, String layoutId) {}

    private Column(Place place) {
        name = place.name;
        type = place.type;
        index = place.index;
        offset = place.offset;
        layoutId = place.layoutId;
        presenceOffset = index / Long.SIZE * Long.BYTES;
        presenceMask = 1L << index;
        variable = type.kind() == FieldType.Kind.STRING
                || type.kind() == FieldType.Kind.BYTES
                || type.kind() == FieldType.Kind.JSON;
        wide = type.precision() > MAX_NARROW_PRECISION;
    }

    public static Column of(Field field) {
        return (Column) field;
    }

    public static Column[] allOf(Schema schema) {
        return schema.fields().stream().map(Column::of).toArray(Column[]::new);
    }

    /** The bytes of a row before its variable part. */
    public static int fixedBytes(Schema schema) {
        Column last = of(schema.fields().get(schema.fields().size() - 1));
        return last.offset + last.slotBytes();
    }

    public static List<Field> layOut(Map<String, FieldType> types) {
        StringBuilder spelling = new StringBuilder();
        types.forEach((name, type) ->
                spelling.append(name.length()).append(':').append(name).append(type));
        // Interned, so that one reference comparison tells whether a handle fits a row.
        String layoutId = spelling.toString().intern();
        List<Field> columns = new ArrayList<>();
        int offset = Math.floorDiv(types.size() + Long.SIZE - 1, Long.SIZE) * Long.BYTES;
        for (Map.Entry<String, FieldType> entry : types.entrySet()) {
            Column column = create(new Place(entry.getKey(), entry.getValue(), columns.size(), offset, layoutId));
            columns.add(column);
            offset += column.slotBytes();
        }
        return List.copyOf(columns);
    }

    private static Column create(Place place) {
        return switch (place.type.kind()) {
            case BOOLEAN -> new OfBoolean(place);
            case BIGINT -> new OfLong(place);
            case DOUBLE -> new OfDouble(place);
            case DECIMAL -> new OfDecimal(place);
            case TIMESTAMP -> new OfTimestamp(place);
            case STRING -> new OfString(place);
            case BYTES -> new OfBytes(place);
            case JSON -> new OfJson(place);
        };
    }

    @Override
    public final String name() {
        return name;
    }

    @Override
    public final FieldType type() {
        return type;
    }

    @Override
    public final int index() {
        return index;
    }

    /** The slot's offset from the row's start. */
    public final int offset() {
        return offset;
    }

    public final int presenceOffset() {
        return presenceOffset;
    }

    public final long presenceMask() {
        return presenceMask;
    }

    /** Whether the value lies in the row's variable part. */
    public final boolean isVariable() {
        return variable;
    }

    /** Whether this is a DECIMAL held in 128 bits. */
    public final boolean isWide() {
        return wide;
    }

    public final int slotBytes() {
        return wide ? 2 * Long.BYTES : Long.BYTES;
    }

    /** The same object for all equal schemas. */
    public final Object layoutId() {
        return layoutId;
    }

    @SuppressWarnings("ReferenceEquality") // Layout ids are interned.
    public final boolean fits(Object rowLayoutId) {
        return layoutId == rowLayoutId;
    }

    @Override
    public final String toString() {
        return name + " " + type;
    }

    private static final class OfBoolean extends Column implements BooleanField {
        OfBoolean(Place place) {
            super(place);
        }
    }

    private static final class OfLong extends Column implements LongField {
        OfLong(Place place) {
            super(place);
        }
    }

    private static final class OfDouble extends Column implements DoubleField {
        OfDouble(Place place) {
            super(place);
        }
    }

    private static final class OfDecimal extends Column implements DecimalField {
        OfDecimal(Place place) {
            super(place);
        }
    }

    private static final class OfTimestamp extends Column implements TimestampField {
        OfTimestamp(Place place) {
            super(place);
        }
    }

    private static final class OfString extends Column implements StringField {
        OfString(Place place) {
            super(place);
        }
    }

    private static final class OfBytes extends Column implements BytesField {
        OfBytes(Place place) {
            super(place);
        }
    }

    private static final class OfJson extends Column implements JsonField {
        OfJson(Place place) {
            super(place);
        }
    }
}
