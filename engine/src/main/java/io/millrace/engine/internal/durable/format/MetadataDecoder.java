package io.millrace.engine.internal.durable.format;

import io.millrace.row.FieldType;
import io.millrace.row.KeptDigits;
import io.millrace.row.Schema;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads what a {@link MetadataEncoder} wrote, once its checksum has been found right. */
final class MetadataDecoder {
    private static final Map<String, FieldType> TYPES = Stream.of(
                    FieldType.BOOLEAN,
                    FieldType.BIGINT,
                    FieldType.DOUBLE,
                    FieldType.TIMESTAMP,
                    FieldType.STRING,
                    FieldType.NUMERIC_STRING,
                    FieldType.BYTES,
                    FieldType.MASKED_JSON,
                    FieldType.JSON)
            .collect(Collectors.toUnmodifiableMap(MetadataEncoder::nameOf, type -> type));

    private final ByteBuffer bytes;

    MetadataDecoder(byte[] content) {
        bytes = ByteBuffer.wrap(content);
    }

    boolean hasMore() {
        return bytes.hasRemaining();
    }

    long number() {
        return bytes.getLong();
    }

    int count() {
        return bytes.getInt();
    }

    byte[] bytes() {
        byte[] value = new byte[count()];
        bytes.get(value);
        return value;
    }

    String text() {
        return new String(bytes(), StandardCharsets.UTF_8);
    }

    long[] numbers() {
        return list(this::number).stream().mapToLong(Long::longValue).toArray();
    }

    <T> List<T> list(Supplier<T> each) {
        List<T> values = new ArrayList<>();
        for (int left = count(); left > 0; left--) {
            values.add(each.get());
        }
        return values;
    }

    <T> @Nullable T optional(Supplier<T> each) {
        return count() == 0 ? null : each.get();
    }

    <T> Map<String, T> map(Supplier<T> each) {
        return list(() -> Map.entry(text(), each.get())).stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    Schema schema() {
        Schema.Builder schema = Schema.builder();
        for (int left = count(); left > 0; left--) {
            String name = text();
            String type = text();
            FieldType plain = TYPES.get(type);
            int precision = count();
            int scale = count();
            schema.field(
                    name,
                    plain != null
                            ? plain
                            : type.equals(MetadataEncoder.MASKED)
                                    ? masked()
                                    : type.equals(MetadataEncoder.NUMBER)
                                            ? FieldType.number(precision, scale)
                                            : FieldType.decimal(precision, scale));
        }
        return schema.build();
    }

    private FieldType masked() {
        FieldType type = FieldType.MASKED_STRING;
        for (int left = count(); left > 0; left--) {
            String field = text();
            int digits = count();
            type = type.keeping(new KeptDigits(field, digits < 0, Math.abs(digits)));
        }
        return type;
    }
}
