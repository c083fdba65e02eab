package io.millrace.row.internal;

import io.millrace.row.BadRowException;
import io.millrace.row.BooleanField;
import io.millrace.row.BytesField;
import io.millrace.row.DecimalField;
import io.millrace.row.DoubleField;
import io.millrace.row.Field;
import io.millrace.row.JsonField;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import io.millrace.row.TimestampField;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The one implementation of {@link Row} and {@link RowWriter}: it checks each handle and value, then goes to the bytes. */
public final class FlatRow extends RowBytes {
    private static final Object EXPIRED = new Object();

    private Object layoutId;

    private FlatRow(Schema schema, int maxBytes) {
        super(schema, maxBytes);
        layoutId = Column.of(schema.fields().get(0)).layoutId();
    }

    /** A row of NULLs with a buffer of its own. */
    public static FlatRow allocate(Schema schema, int maxBytes) {
        return new FlatRow(schema, maxBytes);
    }

    /** A read-only row to {@link #wrap} around bytes that lie elsewhere. */
    public static FlatRow view(Schema schema) {
        return new FlatRow(schema, 0);
    }

    /** Makes every later read throw. No handle fits the row any more, so reads need no check of their own. */
    public void expire() {
        layoutId = EXPIRED;
    }

    /** An error and no exception, which a failure policy could take for a bad row. */
    public FlatRow requireLive() {
        if (layoutId == EXPIRED) {
            throw new AssertionError("a row of (" + schema() + ") was used after the call that it was given to,"
                    + " where a running job has reused it for another: keep row.copy() instead");
        }
        return this;
    }

    public static FlatRow of(Row row) {
        return (FlatRow) row;
    }

    @Override
    public boolean isNull(Field field) {
        return !has(own(Column.of(field)));
    }

    @Override
    public boolean get(BooleanField field) {
        return slot(present(((FieldHandle.OfBoolean) field).column())) != 0;
    }

    @Override
    public long get(LongField field) {
        return longOf(present(((FieldHandle.OfLong) field).column()));
    }

    @Override
    public double get(DoubleField field) {
        return doubleOf(present(((FieldHandle.OfDouble) field).column()));
    }

    @Override
    public long get(TimestampField field) {
        return slot(present(((FieldHandle.OfTimestamp) field).column()));
    }

    @Override
    public BigDecimal get(DecimalField field) {
        Column column = present(((FieldHandle.OfDecimal) field).column());
        int scale = column.type().scale();
        return column.type().isElastic()
                ? Int128.toTrimmed(highBits(column), slot(column), scale)
                : Int128.toBigDecimal(highBits(column), slot(column), scale);
    }

    @Override
    public String get(StringField field) {
        return text(present(((FieldHandle.OfString) field).column()));
    }

    @Override
    public byte[] get(BytesField field) {
        byte[] bytes = new byte[byteLength(field)];
        getBytes(field, bytes, 0);
        return bytes;
    }

    @Override
    public String get(JsonField field) {
        return text(present(((FieldHandle.OfJson) field).column()));
    }

    @Override
    public long getOr(LongField field, long ifNull) {
        Column column = own(((FieldHandle.OfLong) field).column());
        return has(column) ? longOf(column) : ifNull;
    }

    @Override
    public double getOr(DoubleField field, double ifNull) {
        Column column = own(((FieldHandle.OfDouble) field).column());
        return has(column) ? doubleOf(column) : ifNull;
    }

    @Override
    public long getUnscaled(DecimalField field) {
        Column column = present(((FieldHandle.OfDecimal) field).column());
        long low = slot(column);
        if (highBits(column) != low >> 63) {
            throw new BadRowException("field '" + field.name() + "' holds "
                    + get(field).toPlainString() + ", whose digits don't fit a long: read it with get()");
        }
        return low;
    }

    @Override
    public boolean contentEquals(StringField field, CharSequence text) {
        Column column = own(((FieldHandle.OfString) field).column());
        if (column.type().isMasked()) {
            refuseClear(column, text);
        }
        return has(column) && Utf8.equals(text, buffer(), bytesStart(column.offset()), bytesLength(column.offset()));
    }

    @Override
    public int byteLength(Field field) {
        Column column = present(Column.of(field));
        if (!column.isVariable()) {
            throw new IllegalArgumentException(
                    "field '" + field.name() + "' is " + field.type() + ": only STRING, BYTES and JSON have a length");
        }
        return bytesLength(column.offset());
    }

    @Override
    public int getUtf8(StringField field, byte[] target, int targetOffset) {
        return copyOut(present(((FieldHandle.OfString) field).column()), target, targetOffset);
    }

    @Override
    public int getBytes(BytesField field, byte[] target, int targetOffset) {
        return copyOut(present(((FieldHandle.OfBytes) field).column()), target, targetOffset);
    }

    @Override
    public @Nullable Object value(Field field) {
        return JavaValues.read(this, typed(field));
    }

    @Override
    public Map<String, @Nullable Object> toMap() {
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        schema().fields().forEach(field -> values.put(field.name(), value(field)));
        return values;
    }

    @Override
    public FlatRow copy() {
        FlatRow copy = new FlatRow(schema(), MAX_BYTES);
        copy.load(requireLive());
        return copy;
    }

    @Override
    public FlatRow clear() {
        reset();
        return this;
    }

    @Override
    public FlatRow setNull(Field field) {
        putNull(own(Column.of(field)));
        return this;
    }

    @Override
    public FlatRow set(BooleanField field, boolean value) {
        return setSlot(((FieldHandle.OfBoolean) field).column(), value ? 1 : 0);
    }

    @Override
    public FlatRow set(LongField field, long value) {
        Column column = ((FieldHandle.OfLong) field).column();
        return column.isWide() ? setValue(column, value) : setSlot(column, value);
    }

    @Override
    public FlatRow set(DoubleField field, double value) {
        Column column = ((FieldHandle.OfDouble) field).column();
        return column.isWide() ? setValue(column, value) : setSlot(column, Double.doubleToRawLongBits(value));
    }

    @Override
    public FlatRow set(TimestampField field, long epochNs) {
        return setSlot(((FieldHandle.OfTimestamp) field).column(), epochNs);
    }

    @Override
    public FlatRow set(TimestampField field, @Nullable Instant value) {
        return value == null
                ? setNull(field)
                : setSlot(((FieldHandle.OfTimestamp) field).column(), JavaValues.epochNs(field, value));
    }

    @Override
    public FlatRow set(DecimalField field, @Nullable BigDecimal value) {
        if (value == null) {
            return setNull(field);
        }
        BigInteger unscaled = JavaValues.unscaled(field, value);
        putDecimal(
                own(((FieldHandle.OfDecimal) field).column()),
                unscaled.shiftRight(Long.SIZE).longValue(),
                unscaled.longValue());
        return this;
    }

    @Override
    public FlatRow set(StringField field, @Nullable CharSequence value) {
        return setText(((FieldHandle.OfString) field).column(), value);
    }

    @Override
    public FlatRow set(BytesField field, byte @Nullable [] value) {
        return value == null ? setNull(field) : copyIn(((FieldHandle.OfBytes) field).column(), value, 0, value.length);
    }

    @Override
    public FlatRow set(JsonField field, @Nullable CharSequence json) {
        return setText(((FieldHandle.OfJson) field).column(), json != null && "null".contentEquals(json) ? null : json);
    }

    @Override
    public FlatRow setUnscaled(DecimalField field, long unscaled) {
        Column column = own(((FieldHandle.OfDecimal) field).column());
        if (!column.isWide() && (unscaled >= column.narrowLimit() || unscaled <= -column.narrowLimit())) {
            throw JavaValues.tooLarge(
                    field, BigDecimal.valueOf(unscaled, column.type().scale()));
        }
        putDecimal(column, unscaled >> 63, unscaled);
        return this;
    }

    @Override
    public FlatRow setUtf8(StringField field, byte[] utf8, int offset, int length) {
        return copyIn(((FieldHandle.OfString) field).column(), utf8, offset, length);
    }

    @Override
    public FlatRow setBytes(BytesField field, byte[] bytes, int offset, int length) {
        return copyIn(((FieldHandle.OfBytes) field).column(), bytes, offset, length);
    }

    @Override
    public FlatRow setFrom(Field field, Row source, Field sourceField) {
        Column target = Column.of(field);
        Column column = Column.of(sourceField);
        if (!target.type().equals(column.type())) {
            throw typeMismatch(target, column);
        }
        putFrom(own(target), of(source), of(source).own(column));
        return this;
    }

    @Override
    public FlatRow setValue(Field field, @Nullable Object value) {
        JavaValues.write(this, typed(field), value);
        return this;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof FlatRow row
                && schema().equals(row.schema())
                && Arrays.deepEquals(values(), row.values());
    }

    @Override
    public int hashCode() {
        return Arrays.deepHashCode(values());
    }

    /** The row as one JSON object. */
    @Override
    public String toString() {
        return RowText.of(requireLive(), schema().fields());
    }

    private void refuseClear(Column masked, CharSequence text) {
        if (!TokenShape.isToken(text)
                && has(masked)
                && TokenShape.isToken(buffer(), bytesStart(masked.offset()), bytesLength(masked.offset()))) {
            throw new IllegalArgumentException("field '" + masked.name()
                    + "' is masked, so it equals no clear value: compare it with MaskKey.token(value)");
        }
    }

    private Field typed(Field field) {
        return schema().fields().get(own(Column.of(field)).index());
    }

    private Object[] values() {
        return toMap().values().toArray();
    }

    private FlatRow setSlot(Column column, long bits) {
        putSlot(own(column), bits);
        return this;
    }

    private FlatRow setText(Column column, @Nullable CharSequence text) {
        if (text == null) {
            return setNull(column);
        }
        return putAscii(own(column), text) ? this : encode(column, text);
    }

    private FlatRow encode(Column column, CharSequence text) {
        long byteCount = Utf8.length(text);
        if (byteCount == Utf8.MALFORMED) {
            throw new BadRowException("the text for field '" + column.name()
                    + "' holds half of a surrogate pair, which UTF-8 can't encode: cut text between whole characters");
        }
        int start = reserve(column, byteCount);
        Utf8.encode(text, buffer(), start);
        return this;
    }

    private FlatRow copyIn(Column column, byte[] bytes, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, bytes.length);
        if (!putFewBytes(own(column), bytes, offset, length)) {
            int start = reserve(column, length);
            System.arraycopy(bytes, offset, buffer().byteArray(), start, length);
        }
        return this;
    }

    private int copyOut(Column column, byte[] target, int targetOffset) {
        int byteCount = bytesLength(column.offset());
        Objects.checkFromIndexSize(
                targetOffset, byteCount, target.length); // A host may have turned Agrona's checks off.
        buffer().getBytes(bytesStart(column.offset()), target, targetOffset, byteCount);
        return byteCount;
    }

    private String text(Column column) {
        return buffer().getStringWithoutLengthUtf8(bytesStart(column.offset()), bytesLength(column.offset()));
    }

    private Column present(Column column) {
        own(column);
        if (!has(column)) {
            throw nullValue(column);
        }
        return column;
    }

    private Column own(Column column) {
        if (!column.fits(layoutId)) {
            throw wrongSchema(column);
        }
        return column;
    }

    private static IllegalArgumentException typeMismatch(Column target, Column source) {
        return new IllegalArgumentException("field '" + target.name() + "' is " + target.type() + " but '"
                + source.name() + "' is " + source.type() + ": read the value and convert it");
    }

    private static BadRowException nullValue(Column column) {
        return new BadRowException("field '" + column.name() + "' is NULL: ask isNull() before reading it");
    }

    private IllegalArgumentException wrongSchema(Column column) {
        requireLive();
        return new IllegalArgumentException(
                "the handle for '" + column.name() + "' comes from another schema than this row's (" + schema()
                        + "): take it from the schema() of this row or its stream");
    }

    /** Of a BIGINT or a NUMBER. */
    private long longOf(Column column) {
        return column.isWide() ? JavaValues.whole(column, highBits(column), slot(column)) : slot(column);
    }

    /** Of a DOUBLE or a NUMBER. */
    private double doubleOf(Column column) {
        return column.isWide()
                ? Int128.toDouble(highBits(column), slot(column), column.type())
                : doubleAt(column.offset());
    }
}
