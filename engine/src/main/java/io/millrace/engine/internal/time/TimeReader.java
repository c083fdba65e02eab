package io.millrace.engine.internal.time;

import io.millrace.row.BadRowException;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.Int128;
import io.millrace.row.internal.NumberText;
import io.millrace.row.internal.RowText;
import io.millrace.row.internal.TimestampText;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.concurrent.TimeUnit;

/** Reads a row's event time from a field of any type that can hold one. One thread owns it. */
public record TimeReader(Column column, FieldType.Kind kind, long unitNs, NumberText number, TimestampText dateTime) {
    private static final int MAX_SHOWN_CHARS = 80;
    private static final int LONG_DIGITS = 18;

    public static TimeReader of(Schema schema, TimeSpec spec) {
        TimeUnit unit = spec.unit();
        Column column = Column.of(schema.field(spec.field()));
        return new TimeReader(
                column,
                column.type().kind(),
                unit == null ? 0 : unit.toNanos(1),
                new NumberText(),
                new TimestampText());
    }

    /** The time in epoch nanoseconds, rounded down. It throws {@link BadRowException} if the row has none. */
    public long read(FlatRow row) {
        if (!row.has(column)) {
            throw new BadRowException("the time field '" + column.name() + "' is NULL: give every row a time");
        }
        return kind == FieldType.Kind.TIMESTAMP ? row.slot(column) : convert(row);
    }

    private long convert(FlatRow row) {
        try {
            return switch (kind) {
                case BIGINT -> Math.multiplyExact(row.slot(column), unitNs);
                case DOUBLE -> fromDouble(row.doubleAt(column.offset()));
                case DECIMAL -> fromDecimal(row);
                default -> fromText(row);
            };
        } catch (ArithmeticException e) {
            throw bad(row, "which is outside the years 1678 to 2261: check its unit");
        }
    }

    private long fromText(FlatRow row) {
        if (number.parse(row, column)) {
            if (unitNs == 0) {
                throw bad(row, "a number with no unit: give one with TIMEUNIT or EventTime.in()");
            }
            return fromDigits(number.digits(), number.exponent());
        }
        long timeNs = dateTime.parse(row, column);
        if (timeNs == TimestampText.INVALID) {
            throw bad(row, "which is not a time: write it like 2024-03-10T14:05:09Z");
        }
        return timeNs;
    }

    private long fromDecimal(FlatRow row) {
        long low = row.slot(column);
        if (row.highBits(column) == low >> 63) {
            return fromDigits(low, -column.type().scale());
        }
        return floorNs(
                Int128.toBigDecimal(row.highBits(column), low, column.type().scale()));
    }

    private long fromDigits(long digits, int exponent) {
        long scaled = digits;
        long factorNs = unitNs;
        int places = -exponent;
        for (; places < 0 && scaled != 0; places++) {
            scaled = Math.multiplyExact(scaled, 10);
        }
        for (; places > 0 && factorNs % 10 == 0; places--) {
            factorNs /= 10;
        }
        if (places <= 0) {
            return Math.multiplyExact(scaled, factorNs);
        }
        // Digits finer than a nanosecond are rare enough to allocate for. Past 36 places only the sign is left.
        return floorNs(BigDecimal.valueOf(digits, Math.min(-exponent, 2 * LONG_DIGITS)));
    }

    private long floorNs(BigDecimal units) {
        return units.multiply(BigDecimal.valueOf(unitNs))
                .setScale(0, RoundingMode.FLOOR)
                .longValueExact();
    }

    /** 1693929601.281719 seconds is not quite that as a double, so the fraction is rounded to the digits that the double has. */
    private long fromDouble(double units) {
        if (!(Math.abs(units) < 0x1p63)) {
            throw new ArithmeticException();
        }
        double whole = Math.floor(units);
        long wholeNs = Math.multiplyExact((long) whole, unitNs);
        if (whole == units) {
            return wholeNs;
        }
        long stepNs = 1;
        while (stepNs < Math.ulp(units) * unitNs) {
            stepNs *= 10;
        }
        return Math.addExact(wholeNs, Math.round((units - whole) * unitNs / stepNs) * stepNs);
    }

    private BadRowException bad(FlatRow row, String problem) {
        return new BadRowException("the time field '" + column.name() + "' holds "
                + RowText.shorten(RowText.value(row, column), MAX_SHOWN_CHARS) + ", " + problem);
    }
}
