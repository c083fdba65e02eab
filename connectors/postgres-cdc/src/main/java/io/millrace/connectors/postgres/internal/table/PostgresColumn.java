package io.millrace.connectors.postgres.internal.table;

import io.millrace.row.FieldType;
import io.millrace.row.internal.KindRules;
import org.postgresql.core.Oid;

/**
 * A column, as the catalog has it. Immutable.
 *
 * @param baseType the type under any domains, and {@code baseModifier} its modifier
 * @param version changes with each ALTER of the column, and with its enum's labels. Either can change values with no event.
 */
public record PostgresColumn(
        String name,
        int type,
        String spelledType,
        int baseType,
        int baseModifier,
        boolean isGenerated,
        String version) {

    /** A type's modifier counts the four bytes of a value's length. */
    private static final int HEADER_BYTES = 4;

    /** For a NUMERIC with no scale of its own. */
    private static final FieldType ANY_NUMBER = FieldType.decimal(FieldType.MAX_PRECISION, 18);

    /** The type that a lookup table's query would give it. */
    public FieldType fieldType() {
        return switch (baseType) {
            case Oid.BOOL -> FieldType.BOOLEAN;
            case Oid.INT2, Oid.INT4, Oid.INT8, Oid.OID -> FieldType.BIGINT;
            case Oid.FLOAT4, Oid.FLOAT8 -> FieldType.DOUBLE;
            case Oid.NUMERIC -> decimalType();
            case Oid.DATE, Oid.TIMESTAMP, Oid.TIMESTAMPTZ -> FieldType.TIMESTAMP;
            case Oid.BYTEA -> FieldType.BYTES;
            case Oid.JSON, Oid.JSONB -> FieldType.JSON;
            default -> FieldType.STRING;
        };
    }

    /** Whether the text of another type's values can be read as that of its own. */
    public boolean printsLike(int otherType) {
        return otherType == type
                || new PostgresColumn(name, otherType, "", otherType, 0, false, "")
                                .fieldType()
                                .kind()
                        == fieldType().kind();
    }

    boolean canBeReadAs(FieldType wanted) {
        FieldType.Kind own = fieldType().kind();
        return wanted.kind() == own
                || wanted.kind() == FieldType.Kind.STRING
                || KindRules.areNumbers(own, wanted.kind());
    }

    /** A negative scale shows here as one past any precision. */
    private FieldType decimalType() {
        int precision = Math.min((baseModifier - HEADER_BYTES) >> Short.SIZE, FieldType.MAX_PRECISION);
        int scale = (char) (baseModifier - HEADER_BYTES);
        return baseModifier < HEADER_BYTES || scale > precision ? ANY_NUMBER : FieldType.decimal(precision, scale);
    }
}
