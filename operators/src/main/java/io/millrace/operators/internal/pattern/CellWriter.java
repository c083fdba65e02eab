package io.millrace.operators.internal.pattern;

import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.automaton.Automaton;
import io.millrace.operators.internal.automaton.MatchFields;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import java.nio.charset.StandardCharsets;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Fills the cells of a row of {@link MatchFields}, once their rows have been found. The step's thread owns it. */
final class CellWriter {
    final FlatRow out;
    final MatchFields.Cell[] cells;

    private final KeptRows rows;
    private final Column[] targets;
    private final Column[] sources;

    /** Where each cell's field lies in a stored row, if that has it and it is no text. */
    private final @Nullable Column[] stored;

    private final byte[][] names;

    CellWriter(OperatorContext context, MatchFields fields, Schema input, Automaton automaton, KeptRows rows) {
        this.out = context.newRow(fields.schema());
        this.cells = fields.cells().toArray(MatchFields.Cell[]::new);
        this.rows = rows;
        this.targets = Stream.of(cells)
                .map(cell -> Column.of(fields.schema().field(cell.name())))
                .toArray(Column[]::new);
        this.sources = IntStream.range(0, cells.length)
                .mapToObj(i -> cells[i].kind() == MatchFields.Kind.FIELD
                        ? Column.of(input.field(cells[i].field()))
                        : targets[i])
                .toArray(Column[]::new);
        this.stored = Stream.of(cells)
                .map(cell -> rows.storedColumn(cell.field())
                        .filter(column -> cell.kind() == MatchFields.Kind.FIELD && !column.isVariable())
                        .orElse(null))
                .toArray(Column[]::new);
        this.names = automaton.variables().stream()
                .map(name -> name.getBytes(StandardCharsets.UTF_8))
                .toArray(byte[][]::new);
    }

    /** For a cell of one row's field, or of its being there, given that row's number. The current row need not be kept yet. */
    void putRow(int cell, long index, FlatRow current, long currentIndex) {
        if (!rows.has(index)) {
            return;
        }
        Column column = stored[cell];
        if (column != null && index != currentIndex) {
            putStored(targets[cell], column, rows.stored(index));
        } else if (cells[cell].kind() == MatchFields.Kind.EXISTS) {
            putNumber(cell, 1);
        } else {
            out.putFrom(targets[cell], index == currentIndex ? current : rows.other(index), sources[cell]);
        }
    }

    void putClassifier(int cell, int variable) {
        out.setUtf8(
                (StringField) out.schema().fields().get(targets[cell].index()),
                names[variable],
                0,
                names[variable].length);
    }

    void putNumber(int cell, long value) {
        out.putSlot(targets[cell], value);
    }

    /** Copies one field, which spares unpacking its row. */
    private void putStored(Column target, Column source, long row) {
        if ((Memory.getLong(row + source.presenceOffset()) & source.presenceMask()) != 0) {
            long slot = row + source.offset();
            out.putDecimal(target, source.isWide() ? Memory.getLong(slot + Long.BYTES) : 0, Memory.getLong(slot));
        }
    }
}
