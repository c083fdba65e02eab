package io.millrace.connectors.files.internal;

import io.millrace.connectors.files.DateOrder;
import io.millrace.connectors.files.internal.cell.NumberSample;
import io.millrace.connectors.files.internal.cell.TypeHints;
import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.connectors.files.internal.text.FileRemedies;
import io.millrace.connectors.files.internal.text.Quoting;
import io.millrace.connectors.files.internal.text.RowPlacement;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.Remedy;
import java.nio.charset.Charset;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The options for one input. What is null is taken from the sample. */
public record ReadSettings(
        String name,
        boolean live,
        boolean tabsLikely,
        List<Field> declared,
        List<String> alsoRead,
        List<List<String>> expectedPaths,
        @Nullable String timeField,
        TypeHints hints,
        ZoneId timeZone,
        @Nullable Character delimiter,
        @Nullable Character decimalMark,
        @Nullable DateOrder dateOrder,
        Charset encoding,
        int maxRowBytes,
        RowPlacement placement,
        Consumer<Diagnostic> onWarning) {
    public static final int FILE_SAMPLE_ROWS = 10_000;

    public int sampleRows() {
        return live ? 1 : FILE_SAMPLE_ROWS;
    }

    public Quoting quoting() {
        return Quoting.of(declared);
    }

    /** Some of the input, as a message may show it. */
    public String quote(String text) {
        return quoting().quote(text);
    }

    public NumberSample.Extent sampleExtent() {
        return !live ? NumberSample.Extent.FILE : hints.isPiped() ? NumberSample.Extent.PIPE : NumberSample.Extent.FEED;
    }

    /** Messages have no lines, and give 0. */
    public String where(long line) {
        return line == 0 ? name : name + " line " + line;
    }

    /** These settings, for those of the declared and used names that pass a test. */
    public ReadSettings onlyFor(Predicate<String> names) {
        return with(
                declared.stream().filter(field -> names.test(field.name())).toList(),
                alsoRead.stream().filter(names).toList(),
                onWarning);
    }

    /** With these in place of the declared fields. */
    public ReadSettings declaring(List<Field> fields) {
        return with(fields, alsoRead, onWarning);
    }

    public ReadSettings withoutWarnings() {
        return with(declared, alsoRead, warning -> {});
    }

    /** For another file of the same input, which is read as a stream. */
    ReadSettings forStream(String otherName) {
        return with(otherName, true, declared, alsoRead, onWarning);
    }

    ReadSettings warningTo(Consumer<Diagnostic> other) {
        return with(declared, alsoRead, other);
    }

    /** Whether this column is the rows' time, and can't be a number of units. */
    public boolean isDated(String column) {
        return hints.timeHasNoUnit() && column.equalsIgnoreCase(timeField);
    }

    /** Whether the query names this column. */
    public boolean uses(String column) {
        return Stream.concat(alsoRead.stream(), expectedPaths.stream().map(path -> String.join(".", path)))
                .anyMatch(column::equalsIgnoreCase);
    }

    public void warn(String message, Remedy... remedies) {
        warn(Diagnostic.of(Diagnostic.Code.WARNING, message, remedies));
    }

    public void warn(Diagnostic warning) {
        onWarning.accept(warning.withCode(Diagnostic.Code.WARNING));
    }

    /** The declared fields by the input's name for each: the same name or, where just one is free, another letter case. */
    public Map<String, Field> declaredAmong(Collection<String> names) {
        Set<String> free = new LinkedHashSet<>(names);
        Map<String, Field> matched = new HashMap<>();
        List<Field> inexact = new ArrayList<>();
        for (Field field : declared) {
            if (free.remove(field.name())) {
                matched.put(field.name(), field);
            } else {
                inexact.add(field);
            }
        }
        for (Field field : inexact) {
            List<String> alike =
                    free.stream().filter(field.name()::equalsIgnoreCase).toList();
            if (alike.size() == 1) {
                matched.putIfAbsent(alike.get(0), field);
            }
        }
        return matched;
    }

    /** Warns that an empty file can't confirm the names that a query uses. */
    public void warnOfUncheckedFields() {
        List<String> names = alsoRead.stream()
                .filter(used ->
                        declared.stream().noneMatch(field -> field.name().equalsIgnoreCase(used)))
                .map(FileMessages::quote)
                .toList();
        if (!live && !names.isEmpty()) {
            warn(
                    name + " is empty, so the names and types of its fields are not checked ("
                            + String.join(", ", names) + ")",
                    Remedy.of("add a row"),
                    FileRemedies.SCHEMA.advise("declare them with"));
        }
    }

    /** The schema of an input that shows no column: the declared ones and those that a query uses. */
    public Schema schemaOfNothing(FieldType unknown) {
        Map<String, FieldType> types = new LinkedHashMap<>();
        declared.forEach(field -> types.put(field.name(), field.type()));
        for (String used : alsoRead) {
            if (declared.stream().noneMatch(field -> field.name().equalsIgnoreCase(used))) {
                types.put(used, unknown);
            }
        }
        if (types.isEmpty()) {
            types.put("column1", unknown);
        }
        Schema.Builder schema = Schema.builder();
        types.forEach(schema::field);
        return schema.build();
    }

    private ReadSettings with(List<Field> newDeclared, List<String> newAlsoRead, Consumer<Diagnostic> newOnWarning) {
        return with(name, live, newDeclared, newAlsoRead, newOnWarning);
    }

    private ReadSettings with(
            String newName,
            boolean isLive,
            List<Field> newDeclared,
            List<String> newAlsoRead,
            Consumer<Diagnostic> newOnWarning) {
        return new ReadSettings(
                newName,
                isLive,
                tabsLikely,
                newDeclared,
                newAlsoRead,
                expectedPaths,
                timeField,
                hints,
                timeZone,
                delimiter,
                decimalMark,
                dateOrder,
                encoding,
                maxRowBytes,
                placement,
                newOnWarning);
    }
}
