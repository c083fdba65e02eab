package io.millrace.pipelines.internal.endpoint;

import io.millrace.row.Field;
import io.millrace.row.Schema;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Turns what a pipeline knows of an input with masked fields into what its connector is asked for. The input itself adds the digits that it keeps. */
final class MaskedColumns {
    private MaskedColumns() {}

    /** A field that a journal has as masked stays so, also where a later command leaves its schema out. */
    static Optional<Schema> declared(Optional<Schema> own, Optional<Schema> recorded) {
        List<Field> undeclared = recorded.stream()
                .flatMap(schema -> schema.fields().stream())
                .filter(field -> field.type().isMasked()
                        && own.flatMap(schema -> schema.find(field.name())).isEmpty())
                .toList();
        return undeclared.isEmpty()
                ? own
                : Optional.of(schemaOf(
                        Stream.concat(own.stream().flatMap(schema -> schema.fields().stream()), undeclared.stream())));
    }

    /** The recorded fields that the source gave. */
    static Schema ofSource(Schema recorded, Optional<Schema> declared) {
        return schemaOf(recorded.fields().stream()
                .filter(field -> maskedBehind(field.name(), recorded).isEmpty()
                        || declared.flatMap(schema -> schema.find(field.name())).isPresent()));
    }

    /** The masked field whose digits this one keeps. */
    static Optional<String> maskedBehind(String name, Schema schema) {
        return schema.fields().stream()
                .filter(field -> field.type().keptDigits().stream()
                        .anyMatch(kept -> kept.field().equalsIgnoreCase(name)))
                .map(Field::name)
                .findFirst();
    }

    /** Reading kept digits is reading their masked field. */
    static List<List<String>> paths(List<List<String>> read, Schema declared) {
        return read.stream()
                .map(path -> maskedBehind(path.get(0), declared).map(List::of).orElse(path))
                .distinct()
                .toList();
    }

    private static Schema schemaOf(Stream<Field> fields) {
        Schema.Builder schema = Schema.builder();
        fields.forEach(field -> schema.field(field.name(), field.type()));
        return schema.build();
    }
}
