package io.millrace.connectors.files.internal.json;

import io.millrace.connectors.files.DateOrder;
import io.millrace.connectors.files.internal.ReadSettings;
import io.millrace.connectors.files.internal.TextInput;
import io.millrace.connectors.files.internal.TimeColumns;
import io.millrace.connectors.files.internal.cell.CellNumber;
import io.millrace.connectors.files.internal.cell.CellParsers;
import io.millrace.connectors.files.internal.cell.ColumnSample;
import io.millrace.connectors.files.internal.cell.FieldReader;
import io.millrace.connectors.files.internal.cell.Notation;
import io.millrace.connectors.files.internal.cell.NumberSample;
import io.millrace.connectors.files.internal.cell.RecordCells;
import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import io.millrace.row.diagnostic.DiagnosedIOException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Samples JSON objects, and settles the field that each key fills. */
final class JsonInference {
    final TimeColumns timeColumns = new TimeColumns();

    private final ReadSettings settings;
    private final CellParsers parsers;
    private final ExpectedPaths paths;
    private final MaskedKeys masked;
    private final Map<String, KeySample> samples = new LinkedHashMap<>();

    /** The schema, and the reader for each key. */
    record Keys(Schema schema, Map<String, FieldReader> readers) {}

    JsonInference(ReadSettings settings) {
        this.settings = settings;
        this.parsers = new CellParsers(settings.timeZone(), settings.dateOrder());
        this.paths = new ExpectedPaths(settings.expectedPaths());
        this.masked = new MaskedKeys(settings);
    }

    /** Reads the sample, and leaves the input where it was. A broken record is not one of the sample's rows. */
    void sample(TextInput input, JsonRecords.Framing framing) throws IOException {
        TextInput.Mark start = input.mark();
        JsonRecords records = framing.records(input, settings);
        JsonRecordParser objects = new JsonRecordParser(records.text(), settings);
        int rows = 0;
        int broken = 0;
        while (rows < settings.sampleRows() && broken < ReadSettings.FILE_SAMPLE_ROWS && records.next()) {
            if (objects.parse() != null) {
                broken++;
                continue;
            }
            rows++;
            observe(objects, input.line());
            for (int i = 0; rows <= TimeColumns.ROWS && i < objects.keys().size(); i++) {
                timeColumns.observe(objects.keys().get(i), objects.cells(), i);
            }
        }
        input.endSample(start, rows + broken);
    }

    /** Takes the object that has just been parsed. */
    void observe(JsonRecordParser objects, long line) throws IOException {
        for (int i = 0; i < objects.keys().size(); i++) {
            String key = objects.keys().get(i);
            if (masked.mayBeValue(key)) {
                continue;
            }
            samples.computeIfAbsent(key, this::newSample).observe(objects.cells(), i, line, parsers);
            paths.observe(key, objects.cells(), i);
            masked.observe(key, objects.cells(), i);
        }
        if (samples.size() + settings.declared().size() + settings.alsoRead().size() > Schema.MAX_FIELDS) {
            throw new IOException(settings.where(line) + ": the objects so far have " + samples.size()
                    + " different keys, past the limit of " + Schema.MAX_FIELDS
                    + " columns: nest them under one key");
        }
    }

    Keys keys() throws IOException {
        Map<String, Field> declared = settings.declaredAmong(samples.keySet());
        Map<String, String> namesByKey = new LinkedHashMap<>();
        Map<String, FieldType> types = new LinkedHashMap<>();
        samples.forEach((key, sample) -> {
            Field field = declared.get(key);
            String name = field != null ? field.name() : key.isEmpty() ? nameForEmptyKey() : key;
            namesByKey.put(key, name);
            types.put(
                    name,
                    field != null ? field.type() : settings.hints().settle(name, sample.type(settings.sampleExtent())));
        });
        if (samples.isEmpty()) {
            settings.warnOfUncheckedFields();
        }
        Map<String, Boolean> flatRoots = new HashMap<>();
        settings.expectedPaths().stream()
                .filter(path -> !path.isEmpty())
                .forEach(path ->
                        flatRoots.merge(path.get(0), samples.containsKey(String.join(".", path)), Boolean::logicalAnd));
        List<String> absent = new ArrayList<>();
        for (Field field : settings.schemaOfNothing(FieldType.JSON).fields()) {
            boolean wanted = samples.isEmpty()
                    || !settings.declared().isEmpty()
                    || !settings.alsoRead().isEmpty();
            if (wanted
                    && !isPartOfFlatKeys(field.name(), flatRoots)
                    && !types.containsKey(field.name())
                    && !namesByKey.containsKey(field.name())) {
                namesByKey.put(field.name(), field.name());
                types.put(field.name(), field.type());
                if (!masked.isNested(field.name())) {
                    absent.add(field.name());
                }
            }
        }
        masked.settle(types, samples.keySet()).forEach(holder -> namesByKey.put(holder, holder));

        absent.forEach(name -> warnOfAbsence(name, settings.quoting().hintAtKeys(name, samples.keySet(), "keys")));
        paths.forEachAbsent(settings.quoting(), this::warnOfAbsence);
        Schema.Builder builder = Schema.builder();
        types.forEach(builder::field);
        Schema schema = builder.build();
        Set<String> declaredNames =
                settings.declared().stream().map(Field::name).collect(Collectors.toSet());
        Map<String, FieldReader> readers = new HashMap<>();
        for (Map.Entry<String, String> named : namesByKey.entrySet()) {
            Field field = schema.field(named.getValue());
            boolean isTime = field.type().equals(FieldType.TIMESTAMP);
            DateOrder order = isTime ? dateOrder(field, samples.get(named.getKey())) : null;
            Notation notation = new Notation(settings.decimalMark(), false, order);
            readers.put(
                    named.getKey(),
                    new FieldReader(
                            field,
                            isTime || declaredNames.contains(field.name()),
                            notation,
                            parsers,
                            settings.quoting()));
        }
        return new Keys(schema, readers);
    }

    private KeySample newSample(String key) {
        boolean declaredTime = settings.declared().stream()
                .anyMatch(field -> field.type().equals(FieldType.TIMESTAMP) && key.equalsIgnoreCase(field.name()));
        boolean isTimeField = key.equals(settings.timeField());
        return new KeySample(
                declaredTime || isTimeField
                        ? new ColumnSample(declaredTime ? FieldType.TIMESTAMP : null, settings.isDated(key), parsers)
                        : null,
                isTimeField);
    }

    private @Nullable DateOrder dateOrder(Field field, @Nullable KeySample sample) throws IOException {
        ColumnSample times = sample == null ? null : sample.times;
        if (settings.dateOrder() != null || times == null) {
            return settings.dateOrder();
        }
        ColumnSample.Example doubt = times.twoDates();
        if (doubt != null) {
            throw new DiagnosedIOException(
                    Notation.twoDates(settings.quote(doubt.text()), times.orders())
                            .prefixed(settings.where(doubt.line()) + ", "
                                    + FileMessages.column(field.index(), field.name()) + ": "),
                    null);
        }
        return times.provenOrder();
    }

    /** Whether the query names {@code a} only as in {@code a.b}, where that is a key by itself. */
    private boolean isPartOfFlatKeys(String name, Map<String, Boolean> flatRoots) {
        return flatRoots.getOrDefault(name, false)
                && settings.declared().stream().noneMatch(field -> field.name().equals(name));
    }

    private String nameForEmptyKey() {
        String name = "unnamed";
        while (samples.containsKey(name)) {
            name += "_";
        }
        return name;
    }

    private void warnOfAbsence(String name, String hint) {
        if (!samples.isEmpty()) {
            settings.warn(settings.name() + ": the first " + (settings.live() ? "row has" : "rows have") + " no key "
                    + FileMessages.quote(name) + ", so it is NULL until it appears. "
                    + hint);
        }
    }

    private static final class KeySample {
        /** Kept only for a key that may be read as times. */
        private final @Nullable ColumnSample times;

        private final boolean isTimeField;
        private RecordCells.Kind kind = RecordCells.Kind.NULL;
        private final NumberSample numbers = new NumberSample();
        private boolean allNumeric = true;
        private boolean hasNonFinite;
        private boolean needsRespelling;

        KeySample(@Nullable ColumnSample times, boolean isTimeField) {
            this.times = times;
            this.isTimeField = isTimeField;
        }

        void observe(RecordCells cells, int cell, long line, CellParsers parsers) {
            RecordCells.Kind seen = cells.kind(cell);
            if (seen == RecordCells.Kind.NULL) {
                return;
            }
            kind = kind == RecordCells.Kind.NULL || kind == seen ? seen : RecordCells.Kind.NESTED;
            CellNumber number = parsers.number();
            if (seen == RecordCells.Kind.NUMBER && number.parse(cells, cell, '.')) {
                numbers.add(number);
            } else if (seen == RecordCells.Kind.NUMBER) {
                hasNonFinite = true;
            } else if (seen == RecordCells.Kind.STRING && cells.length(cell) > 0) {
                allNumeric = allNumeric
                        && number.parsePlain(cells, cell)
                        && !number.hasLeadingZero()
                        && !number.looksLikeCode();
            }
            if (times != null && (seen == RecordCells.Kind.STRING || seen == RecordCells.Kind.NUMBER)) {
                times.observe(cells, cell, line);
                needsRespelling |= isTimeField
                        && !parsers.knownTime().isYearFirst(cells, cell)
                        && parsers.knownTime().isTime(cells, cell);
            }
        }

        FieldType type(NumberSample.Extent extent) {
            if (kind != RecordCells.Kind.NESTED && times != null && times.isCompactDates()) {
                return FieldType.TIMESTAMP;
            }
            return switch (kind) {
                case NUMBER -> hasNonFinite ? FieldType.INFERRED_DOUBLE : numbers.type(extent, FieldType.JSON);
                case BOOLEAN -> FieldType.BOOLEAN;
                case STRING ->
                    needsRespelling
                            ? FieldType.TIMESTAMP
                            : allNumeric ? FieldType.NUMERIC_STRING : FieldType.INFERRED_STRING;
                default -> FieldType.JSON;
            };
        }
    }
}
