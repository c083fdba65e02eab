package io.millrace.connectors.kafka.internal;

import io.millrace.connectors.files.internal.ReadSettings;
import io.millrace.connectors.files.internal.json.NestedMasks;
import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.connectors.files.internal.text.FileRemedies;
import io.millrace.connectors.files.internal.text.Quoting;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.JsonField;
import io.millrace.row.Schema;
import io.millrace.row.diagnostic.DiagnosedIOException;
import io.millrace.row.diagnostic.Remedy;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Settles what a topic's masked fields mean for the others, and refuses a declaration that would leave a value in clear. */
final class MaskedParts {
    private MaskedParts() {}

    /** A key is often made of the masked value, and a tombstone has nothing else. So it is masked too, unless its type is stated as text. */
    static void maskKey(Map<String, FieldType> types, DeclaredColumns columns) {
        if (columns.read().quoting() == Quoting.HIDDEN && !columns.isExact()) {
            types.replaceAll((name, type) -> Envelope.named(name).equals(Optional.of(Envelope.KAFKA_KEY))
                            && !type.isMasked()
                            && !(type.equals(FieldType.STRING) && isDeclared(name, columns.read()))
                    ? FieldType.MASKED_STRING
                    : type);
        }
    }

    /** Whether a masked field is a header, which no value has. */
    static boolean isHeader(String name) {
        return NestedMasks.liesIn(name, Envelope.KAFKA_HEADERS.name());
    }

    /** Whether a masked field's value is taken out of another field. */
    static boolean isNested(Field field, Schema schema) {
        return field.type().isMasked()
                && schema.fields().stream()
                        .anyMatch(holder ->
                                holder instanceof JsonField && NestedMasks.liesIn(field.name(), holder.name()));
    }

    /** Whether only a message can show that a masked key is spelt right, and that no name of the query is the real one. */
    static boolean needSample(ReadSettings read) {
        return read.quoting() == Quoting.HIDDEN && read.alsoRead().stream().anyMatch(name -> !isDeclared(name, read));
    }

    /** Adds the fields that masked ones are taken out of. */
    static void addHolders(Map<String, FieldType> types, ReadSettings read, boolean unwraps) throws IOException {
        for (Field field : read.declared()) {
            String root = NestedMasks.rootOf(field.name())
                    .filter(unused -> field.type().isMasked())
                    .orElse(null);
            if (root == null) {
                continue;
            }
            if (unwraps && !isHeader(field.name())) {
                throw new DiagnosedIOException(
                        read.name() + ": " + FileMessages.quote(field.name())
                                + " can't be masked, since a change may leave its column out",
                        FileRemedies.declaring(
                                "mask the whole column in its place, with", root, FieldType.MASKED_STRING));
            }
            if (types.keySet().stream().noneMatch(root::equalsIgnoreCase)) {
                types.put(root, FieldType.JSON);
            }
        }
    }

    /** A misspelt header would leave the real one among the others. */
    static void checkHeaders(DeclaredColumns columns, MessageSampler sample) throws IOException {
        ReadSettings read = columns.read();
        List<String> masked = read.declared().stream()
                .filter(field -> field.type().isMasked() && isHeader(field.name()))
                .map(Field::name)
                .filter(name ->
                        columns.known() == null || columns.known().find(name).isEmpty())
                .toList();
        if (masked.isEmpty() || isDeclared(Envelope.KAFKA_HEADERS.name(), read)) {
            return;
        }
        List<String> seen = sample.first(
                        message -> Optional.of(Arrays.stream(message.headers().toArray())
                                .map(header -> "kafka_headers." + header.key())
                                .toList()),
                        true)
                .orElse(masked);
        for (String name : masked) {
            if (seen.stream().noneMatch(name::equalsIgnoreCase)) {
                throw new DiagnosedIOException(
                        read.name() + ": the first message has no " + FileMessages.quote(name)
                                + ", which is to be masked",
                        Remedy.of("correct the name"),
                        FileRemedies.declaring(
                                "if only later ones have it, also declare", "kafka_headers", FieldType.JSON));
            }
        }
    }

    private static boolean isDeclared(String name, ReadSettings read) {
        return read.declared().stream().anyMatch(field -> field.name().equalsIgnoreCase(name));
    }
}
