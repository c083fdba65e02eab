package io.millrace.connectors.files.internal.csv;

import io.millrace.connectors.files.DateOrder;
import io.millrace.connectors.files.TotalsPolicy;
import io.millrace.connectors.files.internal.ReadSettings;
import io.millrace.connectors.files.internal.TextInput;
import io.millrace.connectors.files.internal.TimeColumns;
import io.millrace.connectors.files.internal.cell.CellNormalizer;
import io.millrace.connectors.files.internal.cell.CellParsers;
import io.millrace.connectors.files.internal.cell.ColumnSample;
import io.millrace.connectors.files.internal.cell.FieldReader;
import io.millrace.connectors.files.internal.cell.Notation;
import io.millrace.connectors.files.internal.cell.NumberSample;
import io.millrace.connectors.files.internal.cell.RecordCells;
import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.connectors.files.internal.text.FileRemedies;
import io.millrace.connectors.files.internal.text.Quoting;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import io.millrace.row.diagnostic.DiagnosedIOException;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.Remedy;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.Suggestions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Samples a table's rows, and settles each column's type and notation. */
final class CsvInference {
    private static final int FIRST_REVIEWED_ROW = 3;
    private static final int LAST_REVIEWED_ROW = 100;

    final TimeColumns timeColumns = new TimeColumns();

    private final ReadSettings settings;
    private final CsvHeader header;
    private final char delimiter;
    private final CellParsers parsers;
    private final Map<String, Field> declared;
    private final List<ColumnSample> samples = new ArrayList<>();
    private final List<Integer> plainText = new ArrayList<>();
    private int width;
    private int rowsRead;
    private int sampledRows;
    private boolean allQuoted = true;

    CsvInference(ReadSettings settings, CsvHeader header, char delimiter, CellParsers parsers) {
        this.settings = settings;
        this.header = header;
        this.delimiter = delimiter;
        this.parsers = parsers;
        this.declared = settings.declaredAmong(header.names());
        this.width = header.namedWidth();
        for (String name : header.names()) {
            Field field = declared.get(name);
            samples.add(new ColumnSample(field == null ? null : field.type(), settings.isDated(name), parsers));
            width = field == null ? width : Math.max(width, samples.size());
        }
    }

    /** Reads the sample, and leaves the input at its first row again. A broken record is not one of the sample's rows. */
    void sample(TextInput input) throws IOException {
        TextInput.Mark firstRow = input.mark();
        CsvRecords records = new CsvRecords(input, delimiter, settings.maxRowBytes());
        records.readBelow(header);
        RecordCells cells = records.cells();
        int rows = 0;
        int broken = 0;
        while (rows < settings.sampleRows() && broken < ReadSettings.FILE_SAMPLE_ROWS && records.next()) {
            boolean sound = records.problem() == null
                    && cells.count() >= header.namedWidth()
                    && records.usedWidth() <= samples.size();
            rows += sound ? 1 : 0;
            broken += sound ? 0 : 1;
            if (sound && !header.isRepeatedBy(input)) {
                for (int i = 0; i < Math.max(header.namedWidth(), records.usedWidth()); i++) {
                    allQuoted &= cells.kind(i) == RecordCells.Kind.QUOTED;
                    // The label of a row of totals says nothing of the numbers or times above it.
                    if (!(settings.placement().totals() != TotalsPolicy.KEEP
                            && TotalsLabel.of(cells, i) != TotalsLabel.NONE
                            && (samples.get(i).hasNumbers() || samples.get(i).hasTimes()))) {
                        samples.get(i).observe(cells, i, input.line());
                    }
                    if (rows <= TimeColumns.ROWS) {
                        timeColumns.observe(header.names().get(i), cells, i);
                    }
                    width = cells.length(i) == 0 ? width : Math.max(width, i + 1);
                }
            }
        }
        sampledRows = rows;
        input.endSample(firstRow, rows + broken);
    }

    /** The schema, a reader for each of its fields, and whether the file quotes every cell, numbers too. */
    record Columns(Schema schema, List<FieldReader> readers, boolean quotesAll) {}

    Columns columns() throws IOException {
        if (samples.isEmpty()) {
            settings.warnOfUncheckedFields();
            return new Columns(settings.schemaOfNothing(FieldType.UNSAMPLED_STRING), List.of(), false);
        }
        checkDeclared();
        Character fileMark = agreed(ColumnSample::provenMark);
        DateOrder fileOrder = agreed(ColumnSample::provenOrder);
        List<Notation> notations = new ArrayList<>();
        Schema.Builder builder = Schema.builder();
        for (int i = 0; i < width; i++) {
            String name = header.names().get(i);
            Field field = declared.get(name);
            Notation notation = notation(i, fileMark, fileOrder);
            notations.add(notation == null ? new Notation(null, false, null) : notation);
            FieldType type =
                    notation == null ? FieldType.STRING : samples.get(i).type(notation, settings.sampleExtent());
            builder.field(
                    field == null ? name : field.name(),
                    field == null ? settings.hints().settle(name, type) : type);
            if (field == null && notation != null && type.equals(FieldType.STRING)) {
                warnIfMixed(i);
            }
        }
        Schema schema = builder.build();
        List<FieldReader> readers = schema.fields().stream()
                .map(field -> reader(field, notations.get(field.index())))
                .toList();
        boolean quotesAll = allQuoted
                && schema.fields().stream()
                        .anyMatch(field -> !Column.of(field).isVariable()
                                && samples.get(field.index()).hasValues());
        return new Columns(schema, readers, quotesAll);
    }

    /** Whether {@link #review} has yet to see all the rows that it wants. */
    boolean isReviewing() {
        return rowsRead < LAST_REVIEWED_ROW && sampledRows < LAST_REVIEWED_ROW;
    }

    /** A sample of a row or two can't show that it was the odd one, so the rows that follow are looked at too. */
    void review(RecordCells cells, long line) {
        if (rowsRead == LAST_REVIEWED_ROW || ++rowsRead <= sampledRows) {
            return;
        }
        for (Iterator<Integer> columns = plainText.iterator(); columns.hasNext(); ) {
            int column = columns.next();
            ColumnSample sample = samples.get(column);
            if (column < cells.count()) {
                sample.observe(cells, column, line);
            }
            if (rowsRead >= FIRST_REVIEWED_ROW && sample.looksTyped()) {
                columns.remove();
                settings.warn(
                        settings.name() + ": " + describe(column) + " is read as text, going by the first "
                                + FileMessages.count(sampledRows, "row") + ", but goes on with "
                                + (sample.hasTimes() ? "times" : "numbers"),
                        rejectingOddValues(column));
            }
        }
    }

    /** Null for an ambiguous column that nothing depends on, which stays text. */
    private @Nullable Notation notation(int column, @Nullable Character fileMark, @Nullable DateOrder fileOrder)
            throws IOException {
        String name = header.names().get(column);
        try {
            refuseMeasures(column);
            return new Notation(decimalMark(column, fileMark), delimiter == ';', dateOrder(column, fileOrder));
        } catch (DiagnosedIOException ambiguous) {
            if (settings.alsoRead().isEmpty() || settings.uses(name) || declared.containsKey(name)) {
                throw ambiguous;
            }
            Diagnostic doubt = ambiguous.diagnostic();
            settings.warn(doubt.withMessage(doubt.message() + ", so it is read as text"));
            return null;
        }
    }

    /** As text, {@code 9 kg} is more than {@code 10 kg}. As a number it loses its unit. */
    private void refuseMeasures(int column) throws IOException {
        ColumnSample.Example measure = samples.get(column).measure();
        if (measure != null) {
            String name = header.names().get(column);
            throw ambiguous(
                    column,
                    measure,
                    FileMessages.badRow(
                            settings.quote(measure.text()) + " is a number with a unit or a currency sign",
                            FileRemedies.declaring("read the numbers alone with", name, NumberSample.USUAL),
                            FileRemedies.declaring("keep the text with", name, FieldType.STRING)));
        }
    }

    private FieldReader reader(Field field, Notation notation) {
        ColumnSample sample = samples.get(field.index());
        boolean isDeclared = declared.containsKey(header.names().get(field.index()));
        boolean textByDefault = !isDeclared && (sample.hasNumbers() || sample.hasTimes() || !sample.hasValues());
        return new FieldReader(
                field,
                isDeclared,
                notation,
                parsers,
                settings.quoting(),
                textByDefault ? new CellNormalizer(notation, sample.hasTimes(), parsers) : null,
                sample.unit(),
                sample.isQuantity());
    }

    private void checkDeclared() throws IOException {
        Set<Field> found = new HashSet<>(declared.values());
        for (Field field : settings.declared()) {
            if (!found.contains(field)) {
                String message = settings.name() + " has no column " + FileMessages.quote(field.name())
                        + ", which its schema declares. " + hintAt(field.name());
                if (header.text().isEmpty()) {
                    throw new IOException(message + " To name them, declare all " + samples.size() + ".");
                }
                throw declared.isEmpty() && settings.declared().size() == samples.size()
                        ? new DiagnosedIOException(
                                message.replaceFirst("\\.$", ""),
                                FileRemedies.HEADER.advise("if its first line is a row, say so with", "no"))
                        : new IOException(message);
            }
        }
    }

    /** What was taken for the header may be a row, with a masked field's value. */
    private String hintAt(String name) {
        return settings.quoting() == Quoting.SHOWN
                        || Suggestions.closest(name, header.names()).isPresent()
                ? FileMessages.hint(name, header.names(), "columns")
                : "Its first line is not shown, since a field is masked.";
    }

    /** What all columns that prove anything prove; null if they differ. */
    private <T> @Nullable T agreed(Function<ColumnSample, @Nullable T> proof) {
        List<T> proven = samples.stream()
                .flatMap(sample -> Stream.ofNullable(proof.apply(sample)))
                .distinct()
                .toList();
        return proven.size() == 1 ? proven.get(0) : null;
    }

    private @Nullable Character decimalMark(int column, @Nullable Character fileMark) throws IOException {
        ColumnSample sample = samples.get(column);
        if (settings.decimalMark() != null) {
            return settings.decimalMark();
        }
        Character own = sample.provenMark();
        if (own != null) {
            if (own == ',' && delimiter == ',') {
                settings.warn(
                        settings.name() + ": " + describe(column) + " is read as numbers with a decimal comma",
                        FileRemedies.DECIMAL.advise("confirm that with", ","),
                        FileRemedies.declaring(
                                "keep its text with", header.names().get(column), FieldType.STRING));
            }
            return own;
        }
        ColumnSample.Example doubt = sample.twoNumbers();
        // Between commas, a comma in one column says little about the others.
        if (fileMark != null && (fileMark == '.' || delimiter != ',')) {
            return fileMark;
        }
        if (doubt != null && (delimiter == ';' || doubt.text().contains(",") || fileMark != null)) {
            throw ambiguous(column, doubt, Notation.twoNumbers(settings.quote(doubt.text())));
        }
        return null;
    }

    private @Nullable DateOrder dateOrder(int column, @Nullable DateOrder fileOrder) throws IOException {
        ColumnSample sample = samples.get(column);
        DateOrder order = settings.dateOrder() != null ? settings.dateOrder() : sample.provenOrder();
        ColumnSample.Example doubt = sample.twoDates();
        if (order == null
                && doubt != null
                && (fileOrder == null || !sample.orders().contains(fileOrder))) {
            throw ambiguous(column, doubt, Notation.twoDates(settings.quote(doubt.text()), sample.orders()));
        }
        return order == null && doubt != null ? fileOrder : order;
    }

    private void warnIfMixed(int column) {
        ColumnSample sample = samples.get(column);
        String why = sample.whyText(settings.quoting());
        if (why != null) {
            settings.warn(
                    settings.name() + ": " + describe(column) + " is read as text, since " + why,
                    rejectingOddValues(column));
        } else if (!sample.hasValues()
                && sampledRows > 0
                && settings.uses(header.names().get(column))) {
            settings.warn(
                    settings.name() + ": " + describe(column) + " is read as text, since it has no value in the first "
                            + FileMessages.count(sampledRows, "row") + ", and as text '9' is greater than '10'",
                    FileRemedies.declaring(
                            "if it holds numbers, say so with",
                            header.names().get(column),
                            settings.sampleExtent() == NumberSample.Extent.FEED
                                    ? FieldType.DOUBLE
                                    : NumberSample.USUAL));
        } else {
            plainText.add(column);
        }
    }

    private Remedy rejectingOddValues(int column) {
        return FileRemedies.declaring(
                "make odd values bad rows with",
                header.names().get(column),
                samples.get(column).usualType(settings.sampleExtent()));
    }

    private IOException ambiguous(int column, ColumnSample.Example doubt, Diagnostic problem) {
        return new DiagnosedIOException(
                problem.prefixed(settings.where(doubt.line()) + ", " + describe(column) + ": "), null);
    }

    private String describe(int column) {
        return FileMessages.column(column, header.names().get(column));
    }
}
