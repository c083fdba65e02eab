package io.millrace.connectors.files.internal.json;

import io.millrace.connectors.files.internal.Messages;
import io.millrace.connectors.files.internal.ReadSettings;
import io.millrace.connectors.files.internal.TextInput;
import io.millrace.connectors.files.internal.cell.CellNumber;
import io.millrace.connectors.files.internal.cell.Cells;
import io.millrace.connectors.files.internal.cell.FieldReader;
import io.millrace.connectors.files.internal.cell.Notation;
import io.millrace.connectors.files.internal.cell.Parsers;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import io.millrace.row.internal.Suggestions;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Samples JSON objects, and settles the field that each key fills. */
final class JsonInference {
    private final ReadSettings settings;
    private final Parsers parsers = new Parsers();
    private final Map<String, KeySample> samples = new LinkedHashMap<>();

    /** The schema, and the reader for each key. */
    record Keys(Schema schema, Map<String, FieldReader> readers) {}

    JsonInference(ReadSettings settings) {
        this.settings = settings;
    }

    /** Reads the sample, and leaves the input where it was. A broken record is not one of the sample's rows. */
    void sample(TextInput input, boolean byLine) throws IOException {
        TextInput.Mark start = input.mark();
        JsonRecords records = new JsonRecords(input, settings, byLine);
        JsonObjects objects = new JsonObjects(input, settings.maxRowBytes());
        int rows = 0;
        int broken = 0;
        while (rows < settings.sampleRows() && broken < ReadSettings.FILE_SAMPLE_ROWS && records.next()) {
            if (objects.parse() != null) {
                broken++;
                continue;
            }
            rows++;
            for (int i = 0; i < objects.keys().size(); i++) {
                samples.computeIfAbsent(objects.keys().get(i), key -> new KeySample())
                        .observe(objects.cells(), i, parsers.number());
            }
            if (samples.size()
                            + settings.declared().size()
                            + settings.alsoRead().size()
                    > Schema.MAX_FIELDS) {
                throw new IOException(settings.where(input.line()) + ": the objects so far have " + samples.size()
                        + " different keys, past the limit of " + Schema.MAX_FIELDS
                        + " columns: nest them under one key");
            }
        }
        input.endSample(start, rows + broken);
    }

    Keys keys() {
        Map<String, Field> declared = settings.declaredAmong(samples.keySet());
        Map<String, String> namesByKey = new LinkedHashMap<>();
        Map<String, FieldType> types = new LinkedHashMap<>();
        samples.forEach((key, sample) -> {
            Field field = declared.get(key);
            String name = field != null ? field.name() : key.isEmpty() ? nameForEmptyKey() : key;
            namesByKey.put(key, name);
            types.put(name, field != null ? field.type() : sample.type());
        });
        for (Field field : settings.schemaOfNothing(FieldType.JSON).fields()) {
            boolean wanted = samples.isEmpty()
                    || !settings.declared().isEmpty()
                    || !settings.alsoRead().isEmpty();
            if (wanted && !types.containsKey(field.name()) && !namesByKey.containsKey(field.name())) {
                namesByKey.put(field.name(), field.name());
                types.put(field.name(), field.type());
                warnOfAbsence(field.name());
            }
        }
        Schema.Builder builder = Schema.builder();
        types.forEach(builder::field);
        Schema schema = builder.build();
        Set<String> declaredNames =
                settings.declared().stream().map(Field::name).collect(Collectors.toSet());
        Notation notation = new Notation(settings.decimalMark(), false, settings.dateOrder());
        Map<String, FieldReader> readers = new HashMap<>();
        namesByKey.forEach((key, name) ->
                readers.put(key, new FieldReader(schema.field(name), declaredNames.contains(name), notation, parsers)));
        return new Keys(schema, readers);
    }

    private String nameForEmptyKey() {
        String name = "unnamed";
        while (samples.containsKey(name)) {
            name += "_";
        }
        return name;
    }

    private void warnOfAbsence(String name) {
        if (!samples.isEmpty()) {
            settings.warn(settings.name() + ": the first " + (settings.live() ? "row has" : "rows have") + " no key "
                    + Messages.quote(name) + ", so it is NULL until it appears. "
                    + Messages.printable(Suggestions.hint(name, samples.keySet(), "keys")));
        }
    }

    private static final class KeySample {
        private Cells.Kind kind = Cells.Kind.NULL;
        private boolean allIntegers = true;
        private boolean large;

        void observe(Cells cells, int cell, CellNumber number) {
            Cells.Kind seen = cells.kind(cell);
            if (seen == Cells.Kind.NULL) {
                return;
            }
            kind = kind == Cells.Kind.NULL || kind == seen ? seen : Cells.Kind.NESTED;
            if (seen == Cells.Kind.NUMBER) {
                allIntegers &= number.parse(cells, cell, '.') && number.isInteger();
                large |= number.isLargeInteger();
            }
        }

        FieldType type() {
            return switch (kind) {
                case NUMBER -> allIntegers && large ? FieldType.BIGINT : FieldType.DOUBLE;
                case BOOLEAN -> FieldType.BOOLEAN;
                case STRING -> FieldType.STRING;
                default -> FieldType.JSON;
            };
        }
    }
}
