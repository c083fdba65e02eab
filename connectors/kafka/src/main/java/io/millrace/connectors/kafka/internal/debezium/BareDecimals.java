package io.millrace.connectors.kafka.internal.debezium;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.connectors.files.internal.ReadSettings;
import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.connectors.files.internal.text.FileRemedies;
import io.millrace.row.BadRowException;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.diagnostic.Remedy;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Watches one column of JSON that has no schema, for decimals. By default Debezium writes those as base64, and leaves their scale to the schema. A few
 * of them, such as {@code 1234}, are numbers as they stand too, and then the column's other values tell. One thread at a time owns it.
 */
final class BareDecimals {
    private static final String SETTING =
            "give the connector decimal.handling.mode=string, or value.converter.schemas.enable=true";
    private static final Pattern NUMBER =
            Pattern.compile("[+-]?(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)(?:[eE][+-]?[0-9]+)?|[+-]?Infinity|NaN");

    /** The base64 of 38 digits. */
    private static final int MAX_CHARS = 24;

    private final Field field;
    private final ReadSettings read;
    private final boolean isNumber;
    private final boolean isRead;

    /** Whether the last value that could be only one of the two was base64. */
    private boolean isBase64;

    private boolean hasOtherText;
    private @Nullable String guessed;
    private boolean hasWarned;

    BareDecimals(Field field, ReadSettings read, boolean isRead) {
        this.field = field;
        this.read = read;
        this.isNumber = EventRows.isNumber(field.type());
        this.isRead = isRead;
    }

    /** Takes a value from the sample. */
    void observe(String text) {
        if (text.length() > MAX_CHARS || ConnectValues.unscaledOf(text) == null) {
            isBase64 = false;
            hasOtherText = true;
        } else if (isNumber ? !NUMBER.matcher(text).matches() : text.endsWith("=") && !hasOtherText) {
            isBase64 = true;
        }
    }

    /** The number that a text stands for, or else the text itself. */
    JsonNode decode(JsonNode value) {
        String text = value.textValue();
        if (!isNumber && (hasOtherText || !isRead || !field.type().isInferredText())) {
            return value;
        }
        observe(text);
        BigInteger unscaled = ConnectValues.unscaledOf(text);
        if (unscaled == null || !isBase64 || text.equals("Infinity")) {
            guessed = unscaled != null && !hasOtherText ? text : guessed;
            return value;
        }
        if (!isNumber && !NUMBER.matcher(text).matches()) {
            warn(
                    "holds base64, such as " + read.quote(text) + ", which is read as text, though it may be a decimal",
                    Remedy.of(SETTING),
                    declaring());
            return value;
        }
        if (field.type().kind() != FieldType.Kind.DECIMAL || field.type().isElastic()) {
            throw new BadRowException(
                    FileMessages.badRow(
                            read.quote(text) + " is the base64 of a decimal, and no schema says its scale",
                            Remedy.of(SETTING),
                            declaring()),
                    "");
        }
        if (guessed != null) {
            String earlier = guessed;
            guessed = null;
            throw new BadRowException("it holds base64, so the earlier " + read.quote(earlier)
                    + " was wrongly read as a number: read the topic again from its start, or " + SETTING);
        }
        warn("holds decimals in base64 with no schema, so they are read with the declared scale of "
                + field.type().scale() + ", which has to be the column's own. To be sure, " + SETTING);
        return ConnectValues.number(new BigDecimal(unscaled, field.type().scale()));
    }

    private Remedy declaring() {
        return FileRemedies.SCHEMA.advise(
                "declare it with just its column's scale, as in",
                FileMessages.printable(field.name()) + " DECIMAL(18, 2)");
    }

    private void warn(String words, Remedy... remedies) {
        if (!hasWarned) {
            hasWarned = true;
            read.warn(read.name() + ": " + FileMessages.quote(field.name()) + " " + words, remedies);
        }
    }
}
