package io.millrace.connectors.postgres.internal.decode;

import io.millrace.connectors.jdbc.internal.unfit.UnfitValues;
import io.millrace.connectors.postgres.internal.table.TableLayout;
import io.millrace.row.BadRowException;
import io.millrace.row.BooleanField;
import io.millrace.row.BytesField;
import io.millrace.row.DecimalField;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.JsonField;
import io.millrace.row.LongField;
import io.millrace.row.RowWriter;
import io.millrace.row.StringField;
import io.millrace.row.TimestampField;
import io.millrace.row.diagnostic.Setting;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.concurrent.TimeUnit;
import org.postgresql.core.Oid;

/** Sets one field from a value's text, as a session prints it with {@link #SESSION}. Immutable. */
public final class TextDecoding {

    /** The snapshot and the stream are both printed by the session's own settings. The driver insists on ISO dates by itself. */
    public static final String SESSION =
            "SET TimeZone = 'UTC'; SET IntervalStyle = postgres; SET bytea_output = hex; SET extra_float_digits = 3";

    private static final Setting SCHEMA = new Setting(Setting.Scope.SOURCE, "schema", "PostgresInput.schema");

    /** So many digits always fit a long. */
    private static final int SAFE_DIGITS = 18;

    private static final long NOT_PLAIN = Long.MIN_VALUE;
    private static final long NS_PER_SECOND = 1_000_000_000L;
    private static final long SAFE_SECONDS = Long.MAX_VALUE / NS_PER_SECOND - 1;
    private static final int DATE_LENGTH = "2026-01-02".length();
    private static final int TIME_LENGTH = "2026-01-02 03:04:05".length();

    final Field field;
    final boolean isRead;
    private final FieldType.Kind kind;
    private final int columnType;
    private final boolean isInteger;
    private final Setting schema;

    TextDecoding(TableLayout.Bound bound, String input) {
        this.schema = SCHEMA.ofInput(input);
        this.isInteger = bound.column().fieldType().equals(FieldType.BIGINT);
        this.field = bound.field();
        this.isRead = bound.isRead();
        this.kind = field.type().kind();
        this.columnType = bound.column().baseType();
    }

    /** @throws BadRowException if the field can't hold the value exactly */
    void set(RowWriter row, byte[] text, int start, int length) {
        switch (kind) {
            // CHAR(n) pads its values, and the spaces would keep them from matching a stream's.
            case STRING ->
                row.setUtf8(
                        (StringField) field,
                        text,
                        start,
                        columnType == Oid.BPCHAR ? unpadded(text, start, length) : length);
            case BOOLEAN -> row.set((BooleanField) field, text[start] == 't');
            case BIGINT, DECIMAL, DOUBLE -> setNumber(row, text, start, length);
            case TIMESTAMP -> setTime(row, text, start, length);
            case BYTES -> row.set((BytesField) field, HexFormat.of().parseHex(string(text, start + 2, length - 2)));
            case JSON -> row.set((JsonField) field, string(text, start, length));
        }
    }

    private void setNumber(RowWriter row, byte[] text, int start, int length) {
        boolean isFloat = columnType == Oid.FLOAT4 || columnType == Oid.FLOAT8;
        long digits = isFloat || kind == FieldType.Kind.DOUBLE
                ? NOT_PLAIN
                : digits(text, start, length, field.type().scale());
        try {
            if (digits == NOT_PLAIN) {
                setAnyNumber(row, string(text, start, length));
            } else if (kind == FieldType.Kind.BIGINT) {
                row.set((LongField) field, digits);
            } else {
                row.setUnscaled((DecimalField) field, digits);
            }
        } catch (NumberFormatException | BadRowException unfit) {
            throw refusal(string(text, start, length));
        }
    }

    /** Whoever declares a NUMERIC a DOUBLE asks for the nearest one. */
    private void setAnyNumber(RowWriter row, String number) {
        if (columnType == Oid.FLOAT4) {
            row.setValue(field, Float.valueOf(number));
        } else if (columnType == Oid.FLOAT8 || (columnType == Oid.NUMERIC && kind == FieldType.Kind.DOUBLE)) {
            row.setValue(field, Double.valueOf(number));
        } else {
            row.setValue(field, new BigDecimal(number));
        }
    }

    /** Any offset is +00. A year past 9999 moves the first dash, and one before Christ ends in BC. */
    private void setTime(RowWriter row, byte[] text, int start, int length) {
        int end = start + length;
        if (length < DATE_LENGTH || text[start + 4] != '-' || text[end - 1] == 'C') {
            throw refusal(string(text, start, length));
        }
        int year = 100 * pair(text, start) + pair(text, start + 2);
        long seconds = TimeUnit.DAYS.toSeconds(
                LocalDate.of(year, pair(text, start + 5), pair(text, start + 8)).toEpochDay());
        long ns = 0;
        if (length >= TIME_LENGTH) {
            seconds += (pair(text, start + 11) * 60L + pair(text, start + 14)) * 60 + pair(text, start + 17);
            long unitNs = NS_PER_SECOND;
            if (length > TIME_LENGTH && text[start + TIME_LENGTH] == '.') {
                for (int at = start + TIME_LENGTH + 1; at < end && text[at] >= '0'; at++) {
                    unitNs /= 10;
                    ns += (text[at] - '0') * unitNs;
                }
            }
        }
        if (Math.abs(seconds) > SAFE_SECONDS) {
            throw refusal(string(text, start, length));
        }
        row.set((TimestampField) field, seconds * NS_PER_SECOND + ns);
    }

    private BadRowException refusal(String value) {
        return new BadRowException(UnfitValues.refusal(field, value, isInteger, schema), "");
    }

    /** The digits of a short number with just this many places, or {@link #NOT_PLAIN}. */
    private static long digits(byte[] text, int start, int length, int places) {
        int end = start + length;
        int point = places == 0 ? end : end - places - 1;
        if (length == 0 || length > SAFE_DIGITS || point <= start || (places > 0 && text[point] != '.')) {
            return NOT_PLAIN;
        }
        boolean isNegative = text[start] == '-';
        long value = 0;
        for (int at = isNegative ? start + 1 : start; at < end; at++) {
            if (at != point) {
                int digit = text[at] - '0';
                if (digit < 0 || digit > 9) {
                    return NOT_PLAIN;
                }
                value = value * 10 + digit;
            }
        }
        return isNegative ? -value : value;
    }

    private static int pair(byte[] text, int at) {
        return (text[at] - '0') * 10 + text[at + 1] - '0';
    }

    private static int unpadded(byte[] text, int start, int length) {
        int kept = length;
        while (kept > 0 && text[start + kept - 1] == ' ') {
            kept--;
        }
        return kept;
    }

    private static String string(byte[] text, int start, int length) {
        return new String(text, start, length, StandardCharsets.UTF_8);
    }
}
