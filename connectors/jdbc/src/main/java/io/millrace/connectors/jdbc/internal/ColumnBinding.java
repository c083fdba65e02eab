package io.millrace.connectors.jdbc.internal;

import io.millrace.row.BadRowException;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.Row;
import io.millrace.row.StringField;
import io.millrace.row.TimestampField;
import io.millrace.row.internal.RowText;
import io.millrace.row.internal.convert.TimestampText;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A field, and the column that its values are bound for. A database rounds what doesn't fit, so that is refused here. The connection's thread owns it. */
record ColumnBinding(
        Field field,
        TargetColumn target,
        boolean isKey,
        boolean isPostgres,
        JdbcColumn.Family family,
        TimestampText times) {
    /** PostgreSQL keeps no finer time, and would round into the next second, and so into the next window. */
    private static final ChronoUnit FINEST = ChronoUnit.MICROS;

    ColumnBinding(Field field, TargetColumn target, boolean isKey, boolean isPostgres) {
        this(field, target, isKey, isPostgres, target.column().family(), new TimestampText());
    }

    JdbcColumn column() {
        return target.column();
    }

    /** What is wrong whatever the values are. */
    Optional<String> mismatch() {
        FieldType type = field.type();
        boolean fits = switch (type.kind()) {
            case BOOLEAN -> family == JdbcColumn.Family.BOOLEAN;
            case BIGINT, DOUBLE -> isNumber();
            case DECIMAL ->
                isNumber()
                        && (type.isElastic()
                                || family == JdbcColumn.Family.FLOAT
                                || Math.max(scale(), 0) >= type.scale());
            case TIMESTAMP -> isTime();
            case BYTES -> family == JdbcColumn.Family.BYTES;
            case STRING -> !isNumber() && family != JdbcColumn.Family.BOOLEAN && family != JdbcColumn.Family.BYTES;
            case JSON -> family == JdbcColumn.Family.JSON || family == JdbcColumn.Family.TEXT;
        };
        return column().isGenerated()
                ? Optional.of("its column '" + column().name() + "' is generated, and takes no value")
                : fits ? Optional.empty() : Optional.of(described() + ", which can't hold a " + type);
    }

    /** The value as the driver is to get it. */
    @Nullable
    Object valueOf(Row row) {
        Object value = row.value(field);
        if (value instanceof Instant time) {
            return time(time);
        }
        if (value instanceof String text) {
            return isTime() ? time(text) : text(text);
        }
        return value instanceof Number number ? number(number) : value;
    }

    /**
     * A value of {@link #valueOf} for a comparison. PostgreSQL uses no index to compare an integer column with a NUMERIC, and finds no
     * {@code real} equal to the DOUBLE 0.1.
     */
    @Nullable
    Object comparable(@Nullable Object value) {
        if (value instanceof Double real && column().jdbcType() == Types.REAL) {
            return real.floatValue();
        }
        return family == JdbcColumn.Family.INTEGER
                        && value instanceof BigDecimal whole
                        && whole.toBigInteger().bitLength() < Long.SIZE
                ? (Object) whole.longValueExact()
                : value;
    }

    /** Whether the row has a time that loses digits. */
    boolean cuts(Row row) {
        if (!isTime() || row.isNull(field)) {
            return false;
        }
        long timeNs = field instanceof TimestampField time ? row.get(time) : times.parse(row.get((StringField) field));
        return timeNs != TimestampText.INVALID && timeNs % FINEST.getDuration().toNanos() != 0;
    }

    /** PostgreSQL reads text of no stated type as its column's type, be that JSON, a UUID or an enum. */
    void bind(PreparedStatement statement, int index, @Nullable Object value) throws SQLException {
        if (value == null) {
            statement.setNull(index, isPostgres ? Types.OTHER : column().jdbcType());
        } else if (isPostgres && value instanceof String) {
            statement.setObject(index, value, Types.OTHER);
        } else {
            statement.setObject(index, value);
        }
    }

    BadRowException unfit(Object value) {
        return new BadRowException(described() + ", which can't hold "
                + (value instanceof String text ? "'" + RowText.shorten(text, 60) + "'" : value) + " exactly"
                + (isKey ? ", so two keys could become one" : "") + ": "
                + (value instanceof String ? "convert" : "round") + " it in the query, or change the column's type");
    }

    /** A varchar(n) drops the spaces that it has no room for. A char(n) pads with spaces, and so can't tell keys apart by them. */
    private String text(String text) {
        if (family == JdbcColumn.Family.TEXT && text.endsWith(" ")) {
            boolean isLost = column().jdbcType() == Types.CHAR
                    ? isKey
                    : column().size() > 0 && text.codePointCount(0, text.length()) > column().size();
            if (isLost) {
                throw unfit(text);
            }
        }
        return text;
    }

    /** PostgreSQL would drop an offset, or the time of day, that the column has no room for. */
    private Object time(String text) {
        long timeNs = times.parse(text);
        if (timeNs != TimestampText.INVALID) {
            return time(Instant.ofEpochSecond(0, timeNs));
        }
        if (DistantTimes.isInfinite(text)) {
            return text;
        }
        Instant distant = DistantTimes.parse(text)
                .orElseThrow(() -> new BadRowException(described() + ", and '" + RowText.shorten(text, 60)
                        + "' is no time with its year first: convert it in the query"));
        Object checked = time(distant);
        return isPostgres ? DistantTimes.format(distant) : checked;
    }

    private Object time(Instant time) {
        if (family == JdbcColumn.Family.DATE) {
            if (!time.truncatedTo(ChronoUnit.DAYS).equals(time)) {
                throw unfit(time);
            }
            return LocalDate.ofInstant(time, ZoneOffset.UTC);
        }
        if (isKey && !time.truncatedTo(FINEST).equals(time)) {
            throw new BadRowException(
                    "its key '" + target.name() + "' is " + time
                            + ", and would be one with other keys of that microsecond: key by a number of nanoseconds, or cut the time to microseconds in the query");
        }
        LocalDateTime local = LocalDateTime.ofInstant(time.truncatedTo(FINEST), ZoneOffset.UTC);
        if (column().scale() < 6
                && local.get(ChronoField.NANO_OF_SECOND) % (long) Math.pow(10, 9 - column().scale()) != 0) {
            throw unfit(time);
        }
        return family == JdbcColumn.Family.TIMESTAMP ? local : local.atOffset(ZoneOffset.UTC);
    }

    /** A DOUBLE is inexact already, and nobody chose the places of a NUMBER, so a column with places may round their fractions, but for a key's. */
    private Object number(Number value) {
        if (value instanceof Double real && !Double.isFinite(real)) {
            if (family != JdbcColumn.Family.FLOAT && scale() <= 0) {
                throw unfit(value);
            }
            return real;
        }
        if ((value instanceof Long && family != JdbcColumn.Family.FLOAT && scale() >= 0)
                || (value instanceof Double && family == JdbcColumn.Family.FLOAT && !isKey)) {
            return value;
        }
        BigDecimal exact = value instanceof Double real && family != JdbcColumn.Family.FLOAT && scale() <= 0
                ? new BigDecimal(real)
                : value instanceof BigDecimal own ? own : new BigDecimal(value.toString());
        boolean mayRound = !isKey && (value instanceof Double || (field.type().isElastic() && exact.scale() > 0));
        if (family == JdbcColumn.Family.FLOAT) {
            if (!mayRound && !fitsFloat(exact)) {
                throw unfit(value);
            }
            return value.doubleValue();
        }
        if (!(mayRound && scale() > 0)
                && exact.scale() > scale()
                && exact.signum() != 0
                && exact.stripTrailingZeros().scale() > scale()) {
            throw unfit(value);
        }
        return exact;
    }

    private boolean fitsFloat(BigDecimal exact) {
        Number held = column().jdbcType() == Types.REAL ? (Number) exact.floatValue() : (Number) exact.doubleValue();
        return Double.isFinite(held.doubleValue()) && new BigDecimal(held.toString()).compareTo(exact) == 0;
    }

    private int scale() {
        return family == JdbcColumn.Family.INTEGER ? 0 : column().isBounded() ? column().scale() : Integer.MAX_VALUE;
    }

    private boolean isNumber() {
        return family == JdbcColumn.Family.INTEGER
                || family == JdbcColumn.Family.DECIMAL
                || family == JdbcColumn.Family.FLOAT;
    }

    private boolean isTime() {
        return family == JdbcColumn.Family.DATE
                || family == JdbcColumn.Family.TIMESTAMP
                || family == JdbcColumn.Family.ZONED_TIMESTAMP;
    }

    private String described() {
        return "its column '" + target.name() + "' is " + target.spelledType();
    }
}
