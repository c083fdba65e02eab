package io.millrace.row;

import java.math.BigDecimal;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A read-only view of one row. A row that a callback receives belongs to the calling thread and is valid until the
 * callback returns; {@link #copy()} keeps it.
 *
 * <p>Reading a NULL throws {@link BadRowException}, so that a missing price never passes for 0: ask {@link #isNull}
 * first, or use {@code getOr}. Only the methods that return an object allocate. Only Millrace extends this class.
 */
public abstract class Row {
    /** Only Millrace calls this constructor. */
    protected Row() {}

    // A class and not an interface, so that the JIT can call the one implementation with no type check.

    /** The schema that lays this row out. */
    public abstract Schema schema();

    /** Whether the field is NULL. */
    public abstract boolean isNull(Field field);

    /** The field's value. */
    public abstract boolean get(BooleanField field);

    /** The field's value. */
    public abstract long get(LongField field);

    /** The field's value. */
    public abstract double get(DoubleField field);

    /** The field's value, in epoch nanoseconds. */
    public abstract long get(TimestampField field);

    /** The field's value, as a new object. {@link #getUnscaled} allocates nothing. */
    public abstract BigDecimal get(DecimalField field);

    /** The field's value, as a new string. {@link #contentEquals} and {@link #getUtf8} allocate nothing. */
    public abstract String get(StringField field);

    /** The field's value, as a new array. {@link #getBytes} allocates nothing. */
    public abstract byte[] get(BytesField field);

    /** The field's JSON text, as a new string. */
    public abstract String get(JsonField field);

    /** The field's value, or {@code ifNull}. */
    public abstract long getOr(LongField field, long ifNull);

    /** The field's value, or {@code ifNull}. */
    public abstract double getOr(DoubleField field, double ifNull);

    /**
     * The field's digits without the point: 181.52 at scale 4 is 1815200.
     *
     * @throws BadRowException if they don't fit a long
     */
    public abstract long getUnscaled(DecimalField field);

    /**
     * Whether the field holds exactly this text; false if it is NULL.
     *
     * @throws IllegalArgumentException if a masked field holds a token, and the text is none: see {@link MaskKey#token}
     */
    public abstract boolean contentEquals(StringField field, CharSequence text);

    /** The length in bytes of a STRING, BYTES or JSON value. */
    public abstract int byteLength(Field field);

    /** Copies the field's UTF-8 bytes into {@code target}, and returns how many there were. */
    public abstract int getUtf8(StringField field, byte[] target, int targetOffset);

    /** Copies the field's bytes into {@code target}, and returns how many there were. */
    public abstract int getBytes(BytesField field, byte[] target, int targetOffset);

    /** The value as a Boolean, Long, Double, BigDecimal, Instant, String (JSON too) or byte[]; null for NULL. */
    @Nullable
    public abstract Object value(Field field);

    /** Every {@link #value} by its field's name, in the schema's order. */
    public abstract Map<String, @Nullable Object> toMap();

    /** A copy that stays valid, and that any thread may read. Rows are equal when their schemas and values are. */
    public abstract Row copy();
}
