package io.millrace.operators.internal.aggregate;

import io.millrace.row.BadRowException;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.NumberText;
import io.millrace.row.internal.RowText;
import io.millrace.row.internal.TimestampText;
import java.util.function.Function;
import org.agrona.concurrent.UnsafeBuffer;

/** Feeds a numeric accumulator from a STRING or JSON column. The text is read before any state changes, since that can fail. */
final class TextArgument implements Accumulator {
    private static final Schema PARSED = Schema.builder().float64("number").build();
    private static final Column NUMBER = Column.of(PARSED.field("number"));
    private static final int MAX_SHOWN_CHARS = 80;

    private final Column column;
    private final AggregateSpec spec;
    private final Accumulator numeric;
    private final NumberText text = new NumberText();
    private final FlatRow parsed = FlatRow.allocate(PARSED, 0);

    TextArgument(Column column, AggregateSpec spec, Function<Column, Accumulator> overNumbers) {
        this.column = column;
        this.spec = spec;
        this.numeric = overNumbers.apply(NUMBER);
    }

    void parse(FlatRow row) {
        parsed.reset();
        if (!row.has(column)) {
            return;
        }
        if (!text.parse(row, column)) {
            throw new BadRowException("'" + spec.name() + "' needs a number, but field '" + column.name() + "' holds "
                    + RowText.shorten(RowText.value(row, column), MAX_SHOWN_CHARS) + ": " + mend(row));
        }
        parsed.putSlot(NUMBER, Double.doubleToRawLongBits(text.toDouble()));
    }

    @Override
    public int sizeBytes() {
        return numeric.sizeBytes();
    }

    @Override
    public boolean add(FlatRow row, long timeNs, UnsafeBuffer page, long address) {
        return numeric.add(parsed, timeNs, page, address);
    }

    @Override
    public boolean merge(UnsafeBuffer page, long address, UnsafeBuffer otherPage, long other) {
        return numeric.merge(page, address, otherPage, other);
    }

    @Override
    public void write(UnsafeBuffer page, long address, FlatRow out, Column target) {
        numeric.write(page, address, out, target);
    }

    private String mend(FlatRow row) {
        return new TimestampText().parse(row, column) == TimestampText.INVALID
                ? "give it a numeric field, or filter such rows out first"
                : "declare the field as TIMESTAMP";
    }
}
