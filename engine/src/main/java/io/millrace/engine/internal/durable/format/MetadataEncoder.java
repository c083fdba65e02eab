package io.millrace.engine.internal.durable.format;

import io.millrace.row.Schema;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes the engine's parts of a journal's files, big-endian. A text or a list starts with its length in four bytes. */
final class MetadataEncoder {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    MetadataEncoder number(long value) {
        bytes.writeBytes(ByteBuffer.allocate(Long.BYTES).putLong(value).array());
        return this;
    }

    MetadataEncoder count(int value) {
        bytes.writeBytes(ByteBuffer.allocate(Integer.BYTES).putInt(value).array());
        return this;
    }

    MetadataEncoder bytes(byte[] value) {
        count(value.length);
        bytes.writeBytes(value);
        return this;
    }

    MetadataEncoder text(String value) {
        return bytes(value.getBytes(StandardCharsets.UTF_8));
    }

    MetadataEncoder numbers(long[] values) {
        count(values.length);
        for (long value : values) {
            number(value);
        }
        return this;
    }

    <T> MetadataEncoder list(Collection<T> values, Consumer<T> each) {
        count(values.size());
        values.forEach(each);
        return this;
    }

    /** In order of the names. */
    /** A list of one or none. */
    <T> MetadataEncoder optional(@Nullable T value, Consumer<T> each) {
        return list(value == null ? List.of() : List.of(value), each);
    }

    <T> MetadataEncoder map(Map<String, T> values, Consumer<T> each) {
        return list(new TreeMap<>(values).entrySet(), entry -> {
            text(entry.getKey());
            each.accept(entry.getValue());
        });
    }

    MetadataEncoder schema(Schema schema) {
        return list(
                schema.fields(),
                field -> text(field.name())
                        .text(field.type().kind().name())
                        .count(field.type().precision())
                        .count(field.type().scale()));
    }

    byte[] toBytes() {
        return bytes.toByteArray();
    }
}
