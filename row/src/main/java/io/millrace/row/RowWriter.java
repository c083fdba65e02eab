package io.millrace.row;

import java.math.BigDecimal;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A row being filled, by one thread at a time. A field that is not set is NULL, and so is one set to a Java null.
 *
 * <p>A value that its field can't hold exactly, or that takes the row past its size limit, throws
 * {@link BadRowException} and leaves the field as it was. The primitive, text and byte setters allocate nothing once the row has
 * grown to its usual size. Only Millrace extends this class.
 */
public abstract class RowWriter extends Row {
    /** Only Millrace calls this constructor. */
    protected RowWriter() {}

    /** Sets every field to NULL. */
    public abstract RowWriter clear();

    /** Sets the field to NULL. */
    public abstract RowWriter setNull(Field field);

    /** Sets the field. */
    public abstract RowWriter set(BooleanField field, boolean value);

    /** Sets the field. */
    public abstract RowWriter set(LongField field, long value);

    /** Sets the field. */
    public abstract RowWriter set(DoubleField field, double value);

    /** Sets the field. */
    public abstract RowWriter set(TimestampField field, long epochNs);

    /** Sets the field. */
    public abstract RowWriter set(TimestampField field, @Nullable Instant value);

    /** Sets the field. It never rounds. */
    public abstract RowWriter set(DecimalField field, @Nullable BigDecimal value);

    /** Sets the field. */
    public abstract RowWriter set(StringField field, @Nullable CharSequence value);

    /** Sets the field. */
    public abstract RowWriter set(BytesField field, byte @Nullable [] value);

    /** Sets the field to JSON text, which is checked only where it is used. JSON's own {@code null} is NULL. */
    public abstract RowWriter set(JsonField field, @Nullable CharSequence json);

    /** Sets the field from its digits without the point: 1815200 at scale 4 is 181.52. */
    public abstract RowWriter setUnscaled(DecimalField field, long unscaled);

    /** Sets the field from bytes that the caller knows to be UTF-8. */
    public abstract RowWriter setUtf8(StringField field, byte[] utf8, int offset, int length);

    /** Sets the field from part of an array. */
    public abstract RowWriter setBytes(BytesField field, byte[] bytes, int offset, int length);

    /** Copies a value, or NULL, from a field of the same type in another row. It allocates nothing. */
    public abstract RowWriter setFrom(Field field, Row source, Field sourceField);

    /** Sets the field from what {@link #value} gives, or from another Java number that it holds exactly. */
    public abstract RowWriter setValue(Field field, @Nullable Object value);
}
