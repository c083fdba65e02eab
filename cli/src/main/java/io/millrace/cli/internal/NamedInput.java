package io.millrace.cli.internal;

import io.millrace.engine.Source;
import io.millrace.query.Inputs;
import io.millrace.query.internal.plan.Read;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One input of a query, and what the command line gives for it.
 *
 * @param file empty for standard input, and for a server
 * @param address that of a topic or a database
 * @param declared the types from CREATE and from {@code --schema}
 */
record NamedInput(
        Read read, Optional<Path> file, Optional<String> address, boolean isTable, Optional<Schema> declared) {

    String name() {
        return read.name();
    }

    Optional<List<String>> timePath() {
        return read.timePath().filter(path -> !isTable);
    }

    /** All that the query reads of it: each a field's name, and then the keys that lead into that. */
    List<List<String>> paths() {
        return Stream.concat(read.paths().stream(), timePath().stream()).toList();
    }

    /** Whether it can be read only once. */
    boolean isStream() {
        return address.isEmpty() && file.filter(Files::isRegularFile).isEmpty();
    }

    Inputs addTo(Inputs inputs, Source source) {
        return isTable ? inputs.table(name(), source) : inputs.stream(name(), source);
    }

    Inputs addTo(Inputs inputs, Schema schema) {
        return isTable ? inputs.table(name(), schema) : inputs.stream(name(), schema);
    }

    /** The fields of one schema, with the types and the further fields of another. */
    static Schema overlaid(Schema base, Schema over) {
        Map<String, FieldType> types = new LinkedHashMap<>();
        base.fields().forEach(field -> types.put(field.name(), field.type()));
        over.fields()
                .forEach(
                        field -> types.put(base.find(field.name()).orElse(field).name(), field.type()));
        Schema.Builder merged = Schema.builder();
        types.forEach(merged::field);
        return merged.build();
    }
}
