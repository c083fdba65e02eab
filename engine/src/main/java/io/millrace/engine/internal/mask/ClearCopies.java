package io.millrace.engine.internal.mask;

import io.millrace.operators.internal.descriptor.ChangeFields;
import io.millrace.row.BadRowException;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.Int128;
import io.millrace.row.internal.TokenShape;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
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
    private final ClearValue clear = new ClearValue();

    ClearCopies(Schema schema) {
        List<Column> others = clearColumns(schema);
        this.secrets = Arrays.stream(Column.allOf(schema))
                .filter(column -> column.type().isMasked())
                .toArray(Column[]::new);
        this.texts = others.stream().filter(Column::isVariable).toArray(Column[]::new);
        this.numbers = others.stream().filter(ClearCopies::isNumber).toArray(Column[]::new);
    }

    static List<Column> clearColumns(Schema schema) {
        // The fields that say what a change is are masked, or hold only names.
        int own = ChangeFields.of(schema)
                .map(ChangeFields::table)
                .orElse(schema)
                .fields()
                .size();
        return Arrays.stream(Column.allOf(schema))
                .limit(own)
                .filter(column -> !column.type().isMasked())
                .toList();
    }

    static boolean isNumber(Column column) {
        return column.is(FieldType.Kind.BIGINT)
                || column.is(FieldType.Kind.DECIMAL)
                || column.is(FieldType.Kind.DOUBLE);
    }

    void check(FlatRow row) {
        for (Column secret : secrets) {
            if (row.has(secret)
                    && !TokenShape.isToken(
                            row.buffer(), row.bytesStart(secret.offset()), row.bytesLength(secret.offset()))
                    && clear.of(row, secret).length() >= MIN_BYTES) {
                check(row, secret);
            }
        }
    }

    private void check(FlatRow row, Column secret) {
        UnsafeBuffer bytes = row.buffer();
        for (Column text : texts) {
            if (row.has(text)
                    && clear.isIn(
                            Objects.requireNonNull(bytes.byteArray()),
                            bytes.wrapAdjustment() + row.bytesStart(text.offset()),
                            row.bytesLength(text.offset()))) {
                throw refusal(text, secret);
            }
        }
        double value = numbers.length == 0 ? Double.NaN : clear.number();
        for (Column number : numbers) {
            if (row.has(number)
                    && Math.abs(nearest(row, number) - value) <= value * ROUNDING
                    && equalsExactly(row, number, clear.exactNumber())) {
                throw refusal(number, secret);
            }
        }
    }

    static double nearest(FlatRow row, Column number) {
        if (number.isWide()) {
            return Int128.toDouble(row.highBits(number), row.slot(number), number.type());
        }
        return number.is(FieldType.Kind.DOUBLE)
                ? Double.longBitsToDouble(row.slot(number))
                : row.slot(number) / Math.pow(10, number.type().scale());
    }

    private static boolean equalsExactly(FlatRow row, Column number, BigDecimal clear) {
        Object value = row.value(row.schema().fields().get(number.index()));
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
