package io.millrace.connectors.files.internal;

import io.millrace.connectors.files.internal.cell.CellParsers;
import io.millrace.connectors.files.internal.cell.FieldReader;
import io.millrace.connectors.files.internal.cell.Notation;
import io.millrace.connectors.files.internal.cell.RecordCells;
import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.row.Field;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.diagnostic.Diagnostic;
import java.io.IOException;
import java.util.List;

/** The lines of any text, each as a row of one field. */
public final class LineSource extends TextSource {
    private final RecordCells cells = new RecordCells();
    private final FieldReader reader;

    private LineSource(TextInput input, ReadSettings settings, Schema schema) {
        super(input, settings, schema);
        Notation notation = new Notation(settings.decimalMark(), false, settings.dateOrder());
        this.reader = new FieldReader(
                schema.fields().get(0),
                true,
                notation,
                new CellParsers(settings.timeZone(), settings.dateOrder()),
                settings.quoting());
    }

    /** A schema may give the field another name and type. */
    public static TextSource open(TextInput input, ReadSettings settings) throws IOException {
        List<Field> declared = settings.declared();
        if (declared.size() > 1) {
            throw new IOException(settings.name() + " is read by lines, so it has one field, but its schema declares "
                    + declared.size() + ": declare one or none, and take the line apart in the query");
        }
        Schema.Builder schema = Schema.builder();
        declared.forEach(field -> schema.field(field.name(), field.type()));
        input.endSample(input.mark(), 0);
        return new LineSource(input, settings, (declared.isEmpty() ? schema.string("line") : schema).build());
    }

    @Override
    public boolean next(RowWriter row) throws IOException {
        do {
            if (!input.nextLine()) {
                return false;
            }
            if (input.isTooLong()) {
                throw badRow(FileMessages.tooLong(settings.maxRowBytes()));
            }
        } while (input.isBlank());
        cells.clear();
        cells.add(RecordCells.Kind.QUOTED, input.chars(), input.start(), input.length());
        Diagnostic problem = reader.read(cells, 0, row);
        if (problem != null) {
            throw badValue(reader.field(), problem);
        }
        return true;
    }

    @Override
    protected TextSource continuedIn(TextInput next, ReadSettings live) throws IOException {
        next.endSample(next.mark(), 0);
        return new LineSource(next, live, schema());
    }

    @Override
    protected TimeColumns timeColumns() {
        return new TimeColumns();
    }

    @Override
    protected void reportSkipped() {
        // Only blank lines are passed over.
    }
}
