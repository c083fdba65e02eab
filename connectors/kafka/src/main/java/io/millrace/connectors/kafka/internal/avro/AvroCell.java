package io.millrace.connectors.kafka.internal.avro;

import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.connectors.files.internal.text.FileRemedies;
import io.millrace.row.BadRowException;
import io.millrace.row.BytesField;
import io.millrace.row.DecimalField;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.JsonField;
import io.millrace.row.LongField;
import io.millrace.row.RowWriter;
import io.millrace.row.StringField;
import io.millrace.row.TimestampField;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A row's field that Avro values fill.
 *
 * @param isRead whether the pipeline reads it. If not, a value that it can't hold leaves it NULL, and fails nothing.
 */
record AvroCell(Field field, boolean isRead) {
    /** The next value, as the field takes it. */
    @Nullable
    Object read(AvroValues values, Schema written, Schema wanted) throws IOException {
        if (field instanceof JsonField
                || (field.type().isMasked() && AvroTypes.typeOf(wanted).equals(FieldType.JSON))) {
            return values.readJson(written, wanted);
        }
        Schema branch = values.branchOf(written);
        Object value = field instanceof LongField || field instanceof BytesField
                ? values.readAs(field.type().kind(), branch, wanted)
                : values.read(branch, wanted);
        if (field instanceof StringField && value instanceof Instant time) {
            return AvroTypes.textOf(time, SchemaResolution.meaningOf(branch, wanted));
        }
        if (field.type().isMasked() && (value instanceof Long || value instanceof Integer)) {
            return value.toString();
        }
        if (field instanceof StringField && value instanceof BigDecimal exact) {
            return exact.toPlainString();
        }
        return field instanceof BytesField && value instanceof String text
                ? text.getBytes(StandardCharsets.UTF_8)
                : value;
    }

    /** Throws {@link BadRowException} with a type that would hold the value. */
    void set(@Nullable Object value, AvroValues values, RowWriter row) {
        try {
            row.setValue(
                    field,
                    field instanceof StringField && value instanceof byte[] bytes ? values.textOf(bytes) : value);
        } catch (CharacterCodingException noText) {
            refuse("field '" + field.name() + "' is not UTF-8 text", "read it with", FieldType.BYTES);
        } catch (BadRowException unfit) {
            String named = "field '" + field.name() + "' is " + field.type();
            if (value instanceof Instant time && field instanceof TimestampField) {
                refuse(
                        named + ", which reaches from 1678 to 2261, and can't hold " + time,
                        "read it as text, with",
                        FieldType.STRING);
            } else if (value instanceof BigDecimal exact && field instanceof DecimalField) {
                refuse(
                        named + " and can't hold " + exact.toPlainString(),
                        "declare a DECIMAL that can, of up to 38 digits, or read it as text, with",
                        FieldType.STRING);
            } else {
                refuse(unfit.getMessage() + ". The field can also stay as it is", "read it with", FieldType.JSON);
            }
        }
    }

    private void refuse(String problem, String advice, FieldType type) {
        if (isRead) {
            throw new BadRowException(
                            FileMessages.badRow(problem, FileRemedies.declaring(advice, field.name(), type)), "")
                    .withPlainCause("field '" + field.name() + "' is " + field.type() + ", and can't hold its value");
        }
    }
}
