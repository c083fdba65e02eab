package io.millrace.connectors.files.internal.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import de.siegmar.fastcsv.writer.QuoteStrategy;
import io.millrace.connectors.files.internal.text.RowFormatter;
import io.millrace.connectors.files.internal.text.ValueText;
import io.millrace.row.Field;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.convert.NumberText;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;
import org.apache.commons.io.output.StringBuilderWriter;
import org.jspecify.annotations.Nullable;

/** Formats rows as CSV that {@link CsvSource} reads back: NULL is an empty cell, and the empty string is {@code ""}. */
public final class CsvFormatter implements RowFormatter {
    private final List<Field> fields;
    private final Column[] columns;
    private final boolean guardFormulas;
    private final CsvWriter writer;
    private final @Nullable String[] cells;
    private final boolean[] quoted;
    private final NumberText number = new NumberText();

    public CsvFormatter(Schema schema, StringBuilder text, char delimiter, boolean guardFormulas) {
        this.fields = schema.fields();
        this.columns = Column.allOf(schema);
        this.guardFormulas = guardFormulas;
        this.cells = new String[columns.length];
        this.quoted = new boolean[columns.length];
        this.writer = CsvWriter.builder()
                .fieldSeparator(delimiter)
                .lineDelimiter(LineDelimiter.LF)
                .quoteStrategy(new Quoting())
                .bufferSize(0)
                .build(new StringBuilderWriter(text));
        for (int i = 0; i < columns.length; i++) {
            String name = columns[i].name();
            putText(i, name);
            // So that the header is taken neither for a row nor for a comment.
            quoted[i] |= !Character.isLetter(name.charAt(0)) && name.charAt(0) != '_';
        }
        writer.writeRecord(cells);
    }

    @Override
    public void append(Row row) {
        boolean allNull = true;
        for (int i = 0; i < columns.length; i++) {
            String value = ValueText.of(row, fields.get(i));
            allNull &= value == null;
            if (value != null && columns[i].isVariable()) {
                putText(i, value);
            } else {
                cells[i] = value;
                quoted[i] = false;
            }
        }
        if (allNull) {
            markNullRow();
        }
        writer.writeRecord(cells);
    }

    /** Readers skip a line that holds nothing. In a column that is not text, {@code ""} can only mean NULL. */
    private void markNullRow() {
        for (int i = 0; i < columns.length; i++) {
            if (!columns[i].isVariable()) {
                cells[i] = "";
                return;
            }
        }
        cells[0] = CsvRecords.NULL_MARK;
    }

    private void putText(int cell, String text) {
        boolean quote = needsQuotes(text);
        // Reading takes a guard off quoted text, so text that only looks guarded gets one more.
        boolean guard = FormulaGuard.startsOne(text)
                && (text.charAt(0) == FormulaGuard.GUARD ? quote : guardFormulas && !isNumber(text));
        cells[cell] = guard ? FormulaGuard.GUARD + text : text;
        quoted[cell] = quote || guard;
    }

    private boolean isNumber(String text) {
        UnsafeBuffer bytes = new UnsafeBuffer(text.getBytes(UTF_8));
        return number.parse(bytes, 0, bytes.capacity());
    }

    private static boolean needsQuotes(String text) {
        if (text.isEmpty() || text.equals(CsvRecords.NULL_MARK)) {
            return true;
        }
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c < ' ' || c == '"' || c == 0xFEFF || CsvLayout.DELIMITERS.indexOf(c) >= 0) {
                return true;
            }
        }
        return CsvRecords.isSpace(text.charAt(0)) || CsvRecords.isSpace(text.charAt(text.length() - 1));
    }

    private final class Quoting implements QuoteStrategy {
        @Override
        public boolean quoteEmpty(int line, int cell) {
            return true;
        }

        @Override
        public boolean quoteValue(int line, int cell, String value) {
            return quoted[cell];
        }
    }
}
