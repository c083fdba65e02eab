package io.millrace.connectors.kafka.internal.avro;

import io.millrace.connectors.files.internal.JsonText;
import io.millrace.connectors.files.internal.ValueText;
import io.millrace.row.BadRowException;
import java.io.EOFException;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.List;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/**
 * Reads Avro's binary values, as Java values or as JSON text. Avro's own readers would make objects of all that is nested, and believe a
 * damaged length or count; this one's work is bounded by the message and the row limit. One thread owns it.
 */
final class AvroValues {
    /** More than any DECIMAL needs, and few enough to print at once. */
    private static final int MAX_DECIMAL_BYTES = 400;

    private final CharsetDecoder utf8 = StandardCharsets.UTF_8.newDecoder();
    private final StringBuilder json = new StringBuilder();
    private final int maxChars;
    private BinaryDecoder in = DecoderFactory.get().binaryDecoder(new byte[0], null);
    private int messageBytes;

    AvroValues(int maxChars) {
        this.maxChars = maxChars;
    }

    /** Null unless the schema is that of a date or a point in time. */
    static @Nullable ChronoUnit timeUnitOf(Schema schema) {
        LogicalType logical = schema.getLogicalType();
        return switch (logical == null ? "" : logical.getName()) {
            case "date" -> ChronoUnit.DAYS;
            case "timestamp-millis", "local-timestamp-millis" -> ChronoUnit.MILLIS;
            case "timestamp-micros", "local-timestamp-micros" -> ChronoUnit.MICROS;
            case "timestamp-nanos", "local-timestamp-nanos" -> ChronoUnit.NANOS;
            default -> null;
        };
    }

    void start(byte[] message, int offset) {
        in = DecoderFactory.get().binaryDecoder(message, offset, message.length - offset, in);
        messageBytes = message.length;
    }

    boolean isAtEnd() throws IOException {
        return in.isEnd();
    }

    /** The next value, as a row's {@code setValue} takes it. What is nested is JSON text. */
    @Nullable
    Object read(Schema schema) throws IOException {
        return switch (schema.getType()) {
            case NULL -> null;
            case BOOLEAN -> in.readBoolean();
            case INT -> number(schema, in.readInt());
            case LONG -> number(schema, in.readLong());
            case FLOAT -> (double) in.readFloat();
            case DOUBLE -> in.readDouble();
            case STRING -> string();
            case ENUM -> pick(schema.getEnumSymbols());
            case BYTES -> binary(schema, bytes(in.readLong()));
            case FIXED -> binary(schema, bytes(schema.getFixedSize()));
            case UNION -> read(pick(schema.getTypes()));
            case RECORD, ARRAY, MAP -> readJson(schema);
        };
    }

    String readJson(Schema schema) throws IOException {
        json.setLength(0);
        append(schema, 0);
        return json.toString();
    }

    private void append(Schema schema, int depth) throws IOException {
        if (depth > JsonText.MAX_DEPTH || json.length() > maxChars) {
            throw new BadRowException("a nested value is past the limit of " + JsonText.MAX_DEPTH + " levels, or of "
                    + maxChars + " bytes as JSON: flatten it, or raise --max-row-size");
        }
        switch (schema.getType()) {
            case UNION -> append(pick(schema.getTypes()), depth);
            case RECORD -> {
                json.append('{');
                for (Schema.Field field : schema.getFields()) {
                    JsonText.appendString(field.name(), json.append(field.pos() == 0 ? "" : ","));
                    json.append(':');
                    append(field.schema(), depth + 1);
                }
                json.append('}');
            }
            case ARRAY, MAP -> appendItems(schema, depth);
            default -> appendScalar(read(schema));
        }
    }

    /** Items come in blocks. One with a negative count has its size in bytes too. */
    private void appendItems(Schema schema, int depth) throws IOException {
        boolean isMap = schema.getType() == Schema.Type.MAP;
        json.append(isMap ? '{' : '[');
        String separator = "";
        for (long count = in.readLong(); count != 0; count = in.readLong()) {
            if (count < 0) {
                in.readLong();
            }
            for (long left = count; left != 0; left -= Long.signum(count)) {
                json.append(separator);
                separator = ",";
                if (isMap) {
                    JsonText.appendString(string(), json);
                    json.append(':');
                }
                append(isMap ? schema.getValueType() : schema.getElementType(), depth + 1);
            }
        }
        json.append(isMap ? '}' : ']');
    }

    private void appendScalar(@Nullable Object value) {
        if (value instanceof byte[] bytes) {
            JsonText.appendString(Base64.getEncoder().encodeToString(bytes), json);
        } else if (value instanceof String
                || value instanceof Instant
                || (value instanceof Double real && !Double.isFinite(real))) {
            JsonText.appendString(value.toString(), json);
        } else if (value instanceof Double real) {
            json.append(ValueText.of(real));
        } else {
            json.append(value instanceof BigDecimal exact ? exact.toPlainString() : value);
        }
    }

    private static Object number(Schema schema, long value) {
        ChronoUnit unit = timeUnitOf(schema);
        return unit == null ? (Object) value : Instant.EPOCH.plus(value, unit);
    }

    private static Object binary(Schema schema, byte[] bytes) throws IOException {
        if (!(schema.getLogicalType() instanceof LogicalTypes.Decimal decimal)) {
            return bytes;
        }
        if (bytes.length == 0 || bytes.length > MAX_DECIMAL_BYTES) {
            throw new IOException("a decimal has " + bytes.length + " bytes");
        }
        return new BigDecimal(new BigInteger(bytes), decimal.getScale());
    }

    private String string() throws IOException {
        return utf8.decode(ByteBuffer.wrap(bytes(in.readLong()))).toString();
    }

    private byte[] bytes(long length) throws IOException {
        if (length < 0 || length > messageBytes) {
            throw new EOFException();
        }
        byte[] bytes = new byte[(int) length];
        in.readFixed(bytes);
        return bytes;
    }

    private <T> T pick(List<T> choices) throws IOException {
        int index = in.readInt();
        if (index < 0 || index >= choices.size()) {
            throw new IOException("it picks number " + index + " of " + choices.size() + " choices");
        }
        return choices.get(index);
    }
}
