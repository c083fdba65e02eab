package io.millrace.connectors.http.internal;

import com.fasterxml.jackson.core.io.NumberOutput;
import io.millrace.connectors.files.internal.text.JsonText;
import io.millrace.connectors.files.internal.text.ValueText;
import io.millrace.row.BooleanField;
import io.millrace.row.DecimalField;
import io.millrace.row.DoubleField;
import io.millrace.row.Field;
import io.millrace.row.JsonField;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.internal.RowText;
import java.math.BigDecimal;
import java.util.Objects;
import java.util.Optional;

/** A row's values in a document, and what a server's floating-point numbers keep of them. */
public final class DocumentValues {
    private static final int MAX_SHOWN_CHARS = 100;

    private DocumentValues() {}

    /** As in a file of JSON Lines: numbers have all their digits, and what JSON has no form for is a string. */
    public static void append(Row row, Field field, StringBuilder json) {
        if (row.isNull(field)) {
            json.append("null");
        } else if (field instanceof JsonField nested) {
            json.append(JsonText.valid(row.get(nested)));
        } else if (field instanceof LongField whole) {
            json.append(row.get(whole));
        } else if (field instanceof BooleanField || isNumber(row, field)) {
            json.append(textOf(row, field));
        } else {
            JsonText.appendString(textOf(row, field), json);
        }
    }

    /** Of a value that is not NULL. */
    public static String textOf(Row row, Field field) {
        return Objects.requireNonNull(ValueText.of(row, field));
    }

    /** The number that a text spells, if any. */
    public static Optional<BigDecimal> numberOf(String text) {
        try {
            return text.length() > JsonText.MAX_NUMBER_CHARS
                    ? Optional.empty()
                    : Optional.of(new BigDecimal(text.strip()));
        } catch (NumberFormatException e) {
            return Optional.empty();
        }
    }

    public static boolean isWhole(BigDecimal number) {
        return number.scale() <= 0 || number.stripTrailingZeros().scale() <= 0;
    }

    /** Whether the nearest double prints as the same number. */
    public static boolean fitsDouble(BigDecimal number) {
        double nearest = number.doubleValue();
        return Double.isFinite(nearest) && new BigDecimal(NumberOutput.toString(nearest, true)).compareTo(number) == 0;
    }

    /** Whether the nearest float prints as the same number. */
    public static boolean fitsFloat(BigDecimal number) {
        float nearest = number.floatValue();
        return Float.isFinite(nearest) && new BigDecimal(NumberOutput.toString(nearest, true)).compareTo(number) == 0;
    }

    /** A value in a message. */
    public static String shown(String text) {
        return "'" + RowText.shorten(text, MAX_SHOWN_CHARS) + "'";
    }

    private static boolean isNumber(Row row, Field field) {
        return field instanceof DecimalField || (field instanceof DoubleField real && Double.isFinite(row.get(real)));
    }
}
