package io.millrace.row;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The type of a field. A value of any type may be NULL. Immutable. */
public final class FieldType {
    /** The most digits that a DECIMAL holds. */
    public static final int MAX_PRECISION = 38;

    /** True or false. */
    public static final FieldType BOOLEAN = new FieldType(Kind.BOOLEAN, 0, 0);
    /** A signed 64-bit integer. */
    public static final FieldType BIGINT = new FieldType(Kind.BIGINT, 0, 0);
    /** An IEEE 754 double. */
    public static final FieldType DOUBLE = new FieldType(Kind.DOUBLE, 0, 0);
    /** Nanoseconds since 1970-01-01T00:00Z, which reach from 1677 to 2262. */
    public static final FieldType TIMESTAMP = new FieldType(Kind.TIMESTAMP, 0, 0);
    /** Text, held as UTF-8. */
    public static final FieldType STRING = new FieldType(Kind.STRING, 0, 0);
    /** A STRING that a reader chose for a column, and no user declared. It equals {@link #STRING}, but is no key to join to a number by. */
    public static final FieldType INFERRED_STRING = new FieldType(Kind.STRING, 0, 0, 0, Guess.VALUES);

    /** An {@link #INFERRED_STRING} whose sample held only numbers, as exchanges send prices. Its numbers order by their values. */
    public static final FieldType NUMERIC_STRING = new FieldType(Kind.STRING, 0, 0, 0, Guess.NUMBERS_IN_TEXT);

    /** The {@link #STRING} that a reader chose for a column in which it saw no value. */
    public static final FieldType UNSAMPLED_STRING = new FieldType(Kind.STRING, 0, 0, 0, Guess.NO_VALUES);

    /** A DOUBLE that a reader chose for a column. It equals {@link #DOUBLE}, but is no key to join to text by. */
    public static final FieldType INFERRED_DOUBLE = new FieldType(Kind.DOUBLE, 0, 0, 0, Guess.VALUES);

    /**
     * A STRING that is never kept in clear. An input replaces each value with a keyed token before its row enters the sequence, so every step
     * and sink gets the token. It is not equal to {@link #STRING}.
     */
    public static final FieldType MASKED_STRING = new FieldType(Kind.STRING, 0, 0, 0, Guess.NONE, List.of());

    /** A JSON array of a masked field's tokens, as {@code collect} gives. It is not equal to {@link #JSON}, so that no clear value is sought in it. */
    public static final FieldType MASKED_JSON = new FieldType(Kind.JSON, 0, 0, 0, Guess.NONE, List.of());

    /** Raw bytes. */
    public static final FieldType BYTES = new FieldType(Kind.BYTES, 0, 0);
    /** Any nested or untyped value, held as JSON text and converted where it is used. */
    public static final FieldType JSON = new FieldType(Kind.JSON, 0, 0);

    /** A type without its precision and scale. */
    public enum Kind {
        BOOLEAN,
        BIGINT,
        DOUBLE,
        DECIMAL,
        TIMESTAMP,
        STRING,
        BYTES,
        JSON
    }

    private final Kind kind;
    private final int precision;
    private final int scale;

    private final int expectedPrecision;
    private final Guess guess;

    /** Null unless it holds tokens. */
    private final @Nullable List<KeptDigits> kept;

    /** What a reader chose the type by. */
    private enum Guess {
        NONE,
        NO_VALUES,
        VALUES,
        NUMBERS_IN_TEXT
    }

    private FieldType(Kind kind, int precision, int scale) {
        this(kind, precision, scale, 0, Guess.NONE);
    }

    private FieldType(Kind kind, int precision, int scale, int expectedPrecision, Guess guess) {
        this(kind, precision, scale, expectedPrecision, guess, null);
    }

    private FieldType(
            Kind kind, int precision, int scale, int expectedPrecision, Guess guess, @Nullable List<KeptDigits> kept) {
        this.kept = kept;
        this.kind = kind;
        this.precision = precision;
        this.scale = scale;
        this.expectedPrecision = expectedPrecision;
        this.guess = guess;
    }

    /** An exact number of {@code precision} digits, {@code scale} of them after the point. */
    public static FieldType decimal(int precision, int scale) {
        checkSizes("DECIMAL", precision, scale);
        return new FieldType(Kind.DECIMAL, precision, scale);
    }

    /**
     * A NUMBER, the type of a file's numbers: an elastic DECIMAL. It holds 38 digits, up to {@code scale} of them after the point, and has no
     * trailing zeros. The digits that its values are expected to need decide whether a product stays exact or is a DOUBLE. They
     * make no other type, so that state outlives a change in a sample.
     */
    public static FieldType number(int expectedPrecision, int scale) {
        checkSizes("NUMBER", expectedPrecision, scale);
        return new FieldType(Kind.DECIMAL, MAX_PRECISION, scale, expectedPrecision, Guess.NONE);
    }

    private static void checkSizes(String name, int precision, int scale) {
        if (precision < 1 || precision > MAX_PRECISION || scale < 0 || scale > precision) {
            throw new IllegalArgumentException(name + "(" + precision + ", " + scale
                    + ") is not a type: give a precision from 1 to 38, and a scale from 0 to the precision");
        }
    }

    /** The type without its precision and scale. */
    public Kind kind() {
        return kind;
    }

    /** A DECIMAL's digits; 0 for other types. */
    public int precision() {
        return precision;
    }

    /** A DECIMAL's digits after the point; 0 for other types. */
    public int scale() {
        return scale;
    }

    /** Whether it is a {@linkplain #number NUMBER}. */
    public boolean isElastic() {
        return expectedPrecision > 0;
    }

    /** The digits that a NUMBER's values are expected to need; for other types, the {@link #precision}. */
    public int expectedPrecision() {
        return isElastic() ? expectedPrecision : precision;
    }

    /** Whether it is {@link #INFERRED_STRING} or {@link #NUMERIC_STRING}. */
    public boolean isInferredText() {
        return kind == Kind.STRING && (guess == Guess.VALUES || guess == Guess.NUMBERS_IN_TEXT);
    }

    /** Whether it equals {@link #MASKED_STRING}. */
    public boolean isMasked() {
        return kept != null && kind == Kind.STRING;
    }

    /** Whether it equals {@link #MASKED_STRING} or {@link #MASKED_JSON}. */
    public boolean holdsTokens() {
        return kept != null;
    }

    /**
     * This masked type, of which an input also keeps some digits. That makes no other type. An input whose schema lacks the digits' field gets it after its others.
     *
     * @throws IllegalArgumentException if this type is not masked, or keeps digits of that end already
     */
    public FieldType keeping(KeptDigits digits) {
        if (kept == null || kind != Kind.STRING) {
            throw new IllegalArgumentException("'" + digits.field() + "' would keep digits of a field that is " + this
                    + ": declare that STRING MASKED");
        }
        if (kept.stream().anyMatch(other -> other.areLast() == digits.areLast())) {
            throw new IllegalArgumentException("the " + (digits.areLast() ? "last" : "first")
                    + " digits are kept twice: leave '" + digits.field() + "' out");
        }
        return new FieldType(
                kind,
                0,
                0,
                0,
                guess,
                Stream.concat(kept.stream(), Stream.of(digits)).toList());
    }

    /** The digits that an input keeps of a masked field; none for other types. */
    public List<KeptDigits> keptDigits() {
        return kept == null ? List.of() : kept;
    }

    /** Whether it is {@link #NUMERIC_STRING}. */
    public boolean isNumericText() {
        return guess == Guess.NUMBERS_IN_TEXT;
    }

    /** Whether it is {@link #UNSAMPLED_STRING}. */
    public boolean isUnsampled() {
        return guess == Guess.NO_VALUES;
    }

    /** Whether it is a type that readers choose for numbers: a NUMBER, or {@link #INFERRED_DOUBLE}. */
    public boolean isInferredNumber() {
        return isElastic() || (kind == Kind.DOUBLE && guess == Guess.VALUES);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof FieldType type
                        && kind == type.kind
                        && precision == type.precision
                        && isElastic() == type.isElastic()
                        && holdsTokens() == type.holdsTokens()
                        && scale == type.scale);
    }

    @Override
    public int hashCode() {
        return toString().hashCode();
    }

    /** The type's name in SQL. */
    @Override
    public String toString() {
        if (holdsTokens()) {
            return kind + " MASKED";
        }
        return kind == Kind.DECIMAL
                ? (isElastic() ? "NUMBER(" : "DECIMAL(") + precision + ", " + scale + ")"
                : kind.name();
    }
}
