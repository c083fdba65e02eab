package io.millrace.connectors.files;

import io.millrace.engine.Source;
import io.millrace.row.BadRowException;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** All that reading one input gave. A row is its values joined by '|', with NULL as {@code <null>}. The usual NUMBER(38, 9) is NUMBER. */
record Reading(String schema, List<String> rows, List<BadRowException> bad, List<String> warnings, String failure) {
    static Reading of(Path file, String content) throws IOException {
        return of(file, content, ReadOptions.defaults());
    }

    static Reading of(Path file, String content, ReadOptions options) throws IOException {
        return of(Files.writeString(file, content), options);
    }

    static Reading of(Path file, ReadOptions options) throws IOException {
        List<String> warnings = new ArrayList<>();
        return drain(FileSources.open(file, options.onWarning(warnings::add)), warnings);
    }

    static Reading live(InputStream stream, ReadOptions options) throws IOException {
        List<String> warnings = new ArrayList<>();
        return drain(FileSources.open(stream, "stdin", options.onWarning(warnings::add)), warnings);
    }

    static Reading piped(InputStream stream) throws IOException {
        List<String> warnings = new ArrayList<>();
        return drain(
                FileSources.openPipe(stream, "stdin", ReadOptions.defaults().onWarning(warnings::add)), warnings);
    }

    static ReadOptions declaring(String name, FieldType type) {
        return ReadOptions.defaults().schema(Schema.builder().field(name, type).build());
    }

    static String spell(Row row) {
        return row.schema().fields().stream().map(field -> spell(row, field)).collect(Collectors.joining("|"));
    }

    /** A whole NUMBER ends in ".0", as the same value of a stream does, which is a DOUBLE. */
    private static String spell(Row row, Field field) {
        Object value = row.value(field);
        if (field.type().isElastic() && value instanceof BigDecimal number) {
            return number.setScale(Math.max(1, number.scale())).toPlainString();
        }
        return value == null ? "<null>" : value.toString();
    }

    List<String> problems() {
        return bad.stream().map(Throwable::getMessage).toList();
    }

    private static Reading drain(Source source, List<String> warnings) {
        List<String> rows = new ArrayList<>();
        List<BadRowException> bad = new ArrayList<>();
        String failure = "";
        RowWriter row = source.schema().newRow();
        try (source) {
            while (true) {
                try {
                    if (!source.next(row.clear())) {
                        break;
                    }
                    rows.add(spell(row));
                } catch (BadRowException e) {
                    bad.add(e);
                }
            }
        } catch (IOException e) {
            failure = e.getMessage();
        }
        return new Reading(source.schema().toString().replace("NUMBER(38, 9)", "NUMBER"), rows, bad, warnings, failure);
    }
}
