package io.millrace.cli.internal.bench;

import io.millrace.engine.tooling.EventTimeReader;
import io.millrace.row.FieldType;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.Text;
import io.millrace.row.internal.TextBuffer;
import io.millrace.row.internal.convert.JsonCursor;
import io.millrace.row.internal.convert.NumberText;
import java.io.IOException;
import java.util.List;
import java.util.Objects;

/** Moves the event time of one input's rows on, in the type that they hold it in, with no garbage. One thread owns it. */
final class EventTimeShifter {
    private static final long NS_PER_SECOND = 1_000_000_000;

    private final EventTimeReader reader;
    private final Column column;
    private final List<Text> path;
    private final Text field;
    private final JsonCursor cursor = new JsonCursor();
    private final NumberText number = new NumberText();
    private final TextBuffer normalized = new TextBuffer(false);
    private long stepNs;
    private long shiftNs;
    private long shiftUnits;
    private long decimalHigh;
    private long decimalLow;

    /**
     * A row's time, and where a text field holds it.
     *
     * @param from the first byte to replace, from the field's start: a whole date and time, or a number up to its point
     */
    record Place(long timeNs, int from, int to, boolean isNumber) {}

    EventTimeShifter(EventTimeReader reader) {
        this.reader = reader;
        this.column = Column.of(reader.field());
        this.path = reader.path().stream().map(Text::of).toList();
        this.field = Text.view(column.is(FieldType.Kind.JSON));
        this.stepNs = Math.max(1, reader.unitNs());
    }

    /** It throws {@link io.millrace.row.BadRowException} for a row with no time. */
    Place find(FlatRow row) throws IOException {
        long timeNs = reader.timeNsOf(row);
        if (!column.isVariable()) {
            return new Place(timeNs, 0, 0, false);
        }
        Text text = field.at(row, column.offset());
        for (Text key : path) {
            text = Objects.requireNonNull(cursor.member(text, key));
        }
        int quote = text.isJsonString() ? 1 : 0;
        int from = text.offset() + quote - row.bytesStart(column.offset());
        int length = text.length() - 2 * quote;
        if (!number.parse(text.bytes(), text.offset() + quote, length)) {
            stepNs = Math.max(stepNs, NS_PER_SECOND); // So that a fraction keeps its length.
            return new Place(timeNs, from, from + length, false);
        }
        int digits = 0;
        for (int at = 0; at < length; at++) {
            int c = text.byteAt(quote + at);
            if (c == '-' || c == 'e' || c == 'E') {
                throw new IOException("the time field '" + reader.name() + "' holds " + text
                        + ", which bench can't move on for the next lap: write it with no minus or exponent");
            }
            digits += digits == at && c != '.' ? 1 : 0;
        }
        return new Place(timeNs, from, from + digits, true);
    }

    /** Every shift must be a multiple of this. A larger step is a multiple of each smaller one. */
    long stepNs() {
        return stepNs;
    }

    void shiftBy(long newShiftNs) {
        shiftNs = newShiftNs;
        shiftUnits = newShiftNs / Math.max(1, reader.unitNs());
        if (column.is(FieldType.Kind.DECIMAL)) {
            decimalHigh = 0;
            decimalLow = shiftUnits;
            for (int place = 0; place < column.type().scale(); place++) {
                decimalHigh = decimalHigh * 10 + Math.multiplyHigh(decimalLow, 10) + (decimalLow < 0 ? 10 : 0);
                decimalLow *= 10;
            }
        }
    }

    /** Gives a copy of a row its later time. The other arguments are the row's {@link Place}. */
    void apply(FlatRow row, FlatRow copy, long timeNs, int from, int to, boolean isNumber) {
        switch (column.type().kind()) {
            case TIMESTAMP -> copy.putSlot(column, timeNs + shiftNs);
            case BIGINT -> copy.putSlot(column, row.slot(column) + shiftUnits);
            case DOUBLE -> copy.putSlot(column, Double.doubleToRawLongBits(row.doubleAt(column.offset()) + shiftUnits));
            case DECIMAL -> {
                long low = row.slot(column) + decimalLow;
                int carry = Long.compareUnsigned(low, decimalLow) < 0 ? 1 : 0;
                copy.putDecimal(column, row.highBits(column) + decimalHigh + carry, low);
            }
            default -> {
                Text text = field.at(row, column.offset());
                normalized.clear().put(text, 0, from);
                if (isNumber) {
                    normalized.putDecimal(0, timeNs / reader.unitNs() + shiftUnits, 0);
                } else {
                    normalized.putTime(timeNs + shiftNs);
                }
                normalized.put(text, to, text.length());
                copy.putBytes(column, normalized.bytes(), 0, normalized.length());
            }
        }
    }
}
