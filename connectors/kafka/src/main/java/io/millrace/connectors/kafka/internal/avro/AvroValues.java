package io.millrace.connectors.kafka.internal.avro;

import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.connectors.files.internal.text.FileRemedies;
import io.millrace.connectors.files.internal.text.JsonText;
import io.millrace.connectors.files.internal.text.ValueText;
import io.millrace.row.BadRowException;
import io.millrace.row.FieldType;
import io.millrace.row.diagnostic.Remedy;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Base64;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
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
    private final IdentityHashMap<Schema, IdentityHashMap<Schema, Members>> members = new IdentityHashMap<>();
    private final IdentityHashMap<Schema, Optional<AvroTypes.Decimal>> decimals = new IdentityHashMap<>();
    private final int maxChars;
    private BinaryDecoder in = DecoderFactory.get().binaryDecoder(new byte[0], null);
    private int messageBytes;

    /** The reader's field for each written one, and the JSON of the defaults that stand in for the rest. */
    private record Members(List<Schema.Field> targets, String defaults) {}

    AvroValues(int maxChars) {
        this.maxChars = maxChars;
    }

    void start(byte[] message, int offset) {
        in = DecoderFactory.get().binaryDecoder(message, offset, message.length - offset, in);
        messageBytes = message.length;
    }

    /** Starts on a message's value. Where its whole schema is {@code bytes}, Confluent's serializer writes them without the length that Avro has. */
    void start(byte[] value, SchemaId id, Schema schema) throws IOException {
        if (schema.getType() != Schema.Type.BYTES) {
            start(value, id.lengthBytes());
            return;
        }
        ByteArrayOutputStream avro = new ByteArrayOutputStream();
        EncoderFactory.get()
                .directBinaryEncoder(avro, null)
                .writeBytes(value, id.lengthBytes(), value.length - id.lengthBytes());
        start(avro.toByteArray(), 0);
    }

    void requireEnd() throws IOException {
        if (!in.isEnd()) {
            throw new IOException("more bytes follow the last field");
        }
    }

    /**
     * The next value, as a row's {@code setValue} takes it. What is nested is JSON text.
     *
     * @param wanted what the reader's schema has in its place, or the written schema again
     */
    @Nullable
    Object read(Schema schema, Schema wanted) throws IOException {
        return switch (schema.getType()) {
            case NULL -> null;
            case BOOLEAN -> in.readBoolean();
            case INT -> number(SchemaResolution.meaningOf(schema, wanted), in.readInt());
            case LONG -> number(SchemaResolution.meaningOf(schema, wanted), in.readLong());
            case FLOAT -> (double) in.readFloat();
            case DOUBLE -> in.readDouble();
            case STRING -> string();
            case ENUM -> pick(schema.getEnumSymbols());
            case BYTES -> binary(SchemaResolution.meaningOf(schema, wanted), bytes(in.readLong()));
            case FIXED -> binary(SchemaResolution.meaningOf(schema, wanted), bytes(schema.getFixedSize()));
            case UNION -> read(pick(schema.getTypes()), wanted);
            case RECORD, ARRAY, MAP -> readJson(schema, wanted);
        };
    }

    /** The same, but a time is its number for a BIGINT, and a decimal its bytes for BYTES. The written schema is no union. */
    @Nullable
    Object readAs(FieldType.Kind kind, Schema schema, Schema wanted) throws IOException {
        return switch (schema.getType()) {
            case INT, LONG -> kind == FieldType.Kind.BIGINT ? (Object) in.readLong() : read(schema, wanted);
            case BYTES -> kind == FieldType.Kind.BYTES ? bytes(in.readLong()) : read(schema, wanted);
            case FIXED -> kind == FieldType.Kind.BYTES ? bytes(schema.getFixedSize()) : read(schema, wanted);
            default -> read(schema, wanted);
        };
    }

    /** Reads which branch the next value takes, if it is a union's. */
    Schema branchOf(Schema schema) throws IOException {
        return schema.isUnion() ? pick(schema.getTypes()) : schema;
    }

    String readJson(Schema schema, Schema wanted) throws IOException {
        json.setLength(0);
        append(schema, wanted, 0);
        return json.toString();
    }

    String textOf(byte[] bytes) throws CharacterCodingException {
        return utf8.decode(ByteBuffer.wrap(bytes)).toString();
    }

    /** A reader of a field's default, by way of its bytes, so that it is converted as a written value would be. */
    AvroValues ofDefault(Schema.Field field) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new GenericDatumWriter<Object>(field.schema())
                .write(
                        new GenericData().getDefaultValue(field),
                        EncoderFactory.get().directBinaryEncoder(bytes, null));
        AvroValues values = new AvroValues(maxChars);
        values.start(bytes.toByteArray(), 0);
        return values;
    }

    private void append(Schema schema, Schema wanted, int depth) throws IOException {
        if (depth > JsonText.MAX_DEPTH || json.length() > maxChars) {
            throw new BadRowException(
                    FileMessages.badRow(
                            "a nested value is past the limit of " + JsonText.MAX_DEPTH + " levels, or of " + maxChars
                                    + " bytes as JSON",
                            Remedy.of("flatten it"),
                            FileRemedies.MAX_ROW_SIZE.advise("raise")),
                    "");
        }
        switch (schema.getType()) {
            case UNION -> append(pick(schema.getTypes()), wanted, depth);
            case RECORD -> appendRecord(schema, SchemaResolution.branchFor(schema, wanted), depth);
            case ARRAY, MAP -> appendItems(schema, SchemaResolution.branchFor(schema, wanted), depth);
            default -> appendScalar(promoted(read(schema, wanted), SchemaResolution.branchFor(schema, wanted)));
        }
    }

    /** Under the reader's names, and with its defaults. A field that it doesn't know stays as it was written. */
    private void appendRecord(Schema schema, Schema wanted, int depth) throws IOException {
        IdentityHashMap<Schema, Members> byWanted = members.computeIfAbsent(schema, unused -> new IdentityHashMap<>());
        Members known = byWanted.get(wanted);
        if (known == null) {
            known = membersOf(schema, wanted);
            byWanted.put(wanted, known);
        }
        json.append('{');
        for (Schema.Field field : schema.getFields()) {
            Schema.Field own = known.targets.get(field.pos());
            JsonText.appendString(own.name(), json.append(field.pos() == 0 ? "" : ","));
            json.append(':');
            append(field.schema(), own.schema(), depth + 1);
        }
        json.append(schema.getFields().isEmpty() || known.defaults.isEmpty() ? "" : ",")
                .append(known.defaults)
                .append('}');
    }

    private Members membersOf(Schema schema, Schema wanted) throws IOException {
        List<Schema.Field> targets = new ArrayList<>(schema.getFields());
        StringJoiner defaults = new StringJoiner(",");
        for (Schema.Field own : wanted.getFields()) {
            Optional<Schema.Field> source = SchemaResolution.sourceOf(own.name(), own.aliases(), schema.getFields());
            if (source.isPresent()) {
                targets.set(source.get().pos(), own);
            } else if (own.hasDefaultValue()) {
                defaults.add(JsonText.string(own.name()) + ":" + ofDefault(own).readJson(own.schema(), own.schema()));
            }
        }
        return new Members(targets, defaults.toString());
    }

    /** Bytes as the text that the reader's schema makes them, or the other way. Text never becomes a decimal's digits. */
    private @Nullable Object promoted(@Nullable Object value, Schema wanted) throws CharacterCodingException {
        if (value instanceof byte[] bytes && wanted.getType() == Schema.Type.STRING) {
            return textOf(bytes);
        }
        return value instanceof String text && wanted.getType() == Schema.Type.BYTES && !AvroTypes.hasMeaning(wanted)
                ? text.getBytes(StandardCharsets.UTF_8)
                : value;
    }

    /** Items come in blocks. One with a negative count has its size in bytes too. */
    private void appendItems(Schema schema, Schema wanted, int depth) throws IOException {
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
                append(
                        isMap ? schema.getValueType() : schema.getElementType(),
                        isMap ? wanted.getValueType() : wanted.getElementType(),
                        depth + 1);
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
        ChronoUnit unit = AvroTypes.timeUnitOf(schema);
        return unit == null ? (Object) value : Instant.EPOCH.plus(value, unit);
    }

    private Object binary(Schema schema, byte[] bytes) throws IOException {
        AvroTypes.Decimal decimal = decimals.computeIfAbsent(
                        schema, own -> Optional.ofNullable(AvroTypes.decimalOf(own)))
                .orElse(null);
        if (decimal == null) {
            return bytes;
        }
        if (bytes.length == 0 || bytes.length > MAX_DECIMAL_BYTES) {
            throw new IOException("a decimal has " + bytes.length + " bytes");
        }
        return new BigDecimal(new BigInteger(bytes), decimal.scale());
    }

    private String string() throws IOException {
        return textOf(bytes(in.readLong()));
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
