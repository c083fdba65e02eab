package io.millrace.engine.internal.durable.format;

import io.millrace.journal.internal.SealedWriter;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes the engine's parts of a journal's files, big-endian. A text or a list starts with its length in four bytes. */
final class MetadataEncoder {
    static final String NUMBER = "NUMBER";
    static final String MASKED = nameOf(FieldType.MASKED_STRING);

    private static final int FIRST_BYTES = 1024;

    private final @Nullable SealedWriter file;
    private ByteBuffer bytes = ByteBuffer.allocate(FIRST_BYTES);

    /** One that keeps all for {@link #toBytes}. */
    MetadataEncoder() {
        this(null);
    }

    /** One that writes to a file as it goes, up to a last {@link #flush}. It throws {@link UncheckedIOException} where that fails. */
    MetadataEncoder(@Nullable SealedWriter file) {
        this.file = file;
    }

    MetadataEncoder number(long value) {
        roomFor(Long.BYTES).putLong(value);
        return this;
    }

    MetadataEncoder count(int value) {
        roomFor(Integer.BYTES).putInt(value);
        return this;
    }

    MetadataEncoder bytes(byte[] value) {
        count(value.length);
        roomFor(value.length).put(value);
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

    /** A list of one or none. */
    <T> MetadataEncoder optional(@Nullable T value, Consumer<T> each) {
        return list(value == null ? List.of() : List.of(value), each);
    }

    /** In order of the names. */
    <T> MetadataEncoder map(Map<String, T> values, Consumer<T> each) {
        return list(new TreeMap<>(values).entrySet(), entry -> {
            text(entry.getKey());
            each.accept(entry.getValue());
        });
    }

    MetadataEncoder schema(Schema schema) {
        return list(schema.fields(), field -> {
            FieldType type = field.type();
            text(field.name())
                    .text(nameOf(type))
                    .count(type.expectedPrecision())
                    .count(type.scale());
            if (type.isMasked()) {
                list(
                        type.keptDigits(),
                        kept -> text(kept.field()).count(kept.areLast() ? -kept.count() : kept.count()));
            }
        });
    }

    static String nameOf(FieldType type) {
        return type.isElastic()
                ? NUMBER
                : type.isNumericText()
                        ? "NUMERIC_STRING"
                        : type.holdsTokens()
                                ? "MASKED_" + type.kind()
                                : type.kind().name();
    }

    byte[] toBytes() {
        return Arrays.copyOf(bytes.array(), bytes.position());
    }

    void flush() {
        try {
            Objects.requireNonNull(file).write(bytes.flip());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        bytes.clear();
    }

    private ByteBuffer roomFor(int moreBytes) {
        if (bytes.remaining() < moreBytes && file != null) {
            flush();
        }
        if (bytes.remaining() < moreBytes) {
            bytes = ByteBuffer.allocate(Math.max(2 * bytes.capacity(), bytes.position() + moreBytes))
                    .put(bytes.flip());
        }
        return bytes;
    }
}
