package io.millrace.engine.internal.mask;

import io.millrace.operators.internal.descriptor.ChangeFields;
import io.millrace.row.BadRowException;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.Int128;
import io.millrace.row.internal.TokenShape;
import java.math.BigDecimal;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Refuses a source's row in which another field repeats a masked value, as a raw line, a whole JSON document or a second column may. That field would
 * carry it into the journal. It allocates nothing for other rows. One thread at a time owns it.
 */
final class ClearCopies {
    /** The shortest card's number. A shorter value could stand in another field by chance. */
    private static final int MIN_BYTES = 12;

    private static final double ROUNDING = 1e-12;

    private final Column[] secrets;
    private final Column[] texts;
    private final Column[] numbers;

    ClearCopies(Schema schema) {
        List<Column> all = List.of(Column.allOf(schema));
        // The fields that say what a change is are masked, or hold only names.
        int own = ChangeFields.of(schema)
                .map(ChangeFields::table)
                .orElse(schema)
                .fields()
                .size();
        List<Column> others = all.subList(0, own).stream()
                .filter(column -> !column.type().isMasked())
                .toList();
        this.secrets = all.stream().filter(column -> column.type().isMasked()).toArray(Column[]::new);
        this.texts = others.stream().filter(Column::isVariable).toArray(Column[]::new);
        this.numbers = others.stream()
                .filter(column -> column.is(FieldType.Kind.BIGINT)
                        || column.is(FieldType.Kind.DECIMAL)
                        || column.is(FieldType.Kind.DOUBLE))
                .toArray(Column[]::new);
    }

    void check(FlatRow row) {
        for (Column secret : secrets) {
            if (row.has(secret)) {
                int start = row.bytesStart(secret.offset());
                int length = row.bytesLength(secret.offset());
                if (length >= MIN_BYTES && !TokenShape.isToken(row.buffer(), start, length)) {
                    check(row, secret, start, length);
                }
            }
        }
    }

    private void check(FlatRow row, Column secret, int start, int length) {
        for (Column text : texts) {
            if (row.has(text) && holds(row, text, start, length)) {
                throw refusal(text, secret);
            }
        }
        double value = numbers.length == 0 ? Double.NaN : numberIn(row.buffer(), start, length);
        for (Column number : numbers) {
            if (row.has(number)
                    && Math.abs(nearest(row, number) - value) <= value * ROUNDING
                    && equalsExactly(row, number, secret)) {
                throw refusal(number, secret);
            }
        }
    }

    private static boolean holds(FlatRow row, Column text, int start, int length) {
        UnsafeBuffer bytes = row.buffer();
        long first = bytes.getLong(start);
        int from = row.bytesStart(text.offset());
        for (int at = from, last = from + row.bytesLength(text.offset()) - length; at <= last; at++) {
            if (bytes.getLong(at) == first) {
                int same = Long.BYTES;
                while (same < length && bytes.getByte(at + same) == bytes.getByte(start + same)) {
                    same++;
                }
                if (same == length) {
                    return true;
                }
            }
        }
        return false;
    }

    /** NaN unless it is all digits, and begins with another than 0. */
    private static double numberIn(UnsafeBuffer bytes, int start, int length) {
        double value = 0;
        for (int i = 0; i < length; i++) {
            int digit = bytes.getByte(start + i) - '0';
            if (digit < (i == 0 ? 1 : 0) || digit > 9) {
                return Double.NaN;
            }
            value = 10 * value + digit;
        }
        return value;
    }

    private static double nearest(FlatRow row, Column number) {
        if (number.isWide()) {
            return Int128.toDouble(row.highBits(number), row.slot(number), number.type());
        }
        return number.is(FieldType.Kind.DOUBLE)
                ? Double.longBitsToDouble(row.slot(number))
                : row.slot(number) / Math.pow(10, number.type().scale());
    }

    private static boolean equalsExactly(FlatRow row, Column number, Column secret) {
        List<Field> fields = row.schema().fields();
        BigDecimal clear = new BigDecimal(String.valueOf(row.value(fields.get(secret.index()))));
        Object value = row.value(fields.get(number.index()));
        return value instanceof Double inexact
                ? inexact == clear.doubleValue()
                : new BigDecimal(String.valueOf(value)).compareTo(clear) == 0;
    }

    private static BadRowException refusal(Column copy, Column secret) {
        String cause = "field '" + copy.name() + "' holds the value of the masked '" + secret.name()
                + "': declare it STRING MASKED too";
        return new BadRowException(cause).withPlainCause(cause);
    }
}
