package io.millrace.connectors.files.internal.cell;

import io.millrace.connectors.files.DateOrder;
import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.connectors.files.internal.text.FileRemedies;
import io.millrace.connectors.files.internal.text.JsonText;
import io.millrace.connectors.files.internal.text.Quoting;
import io.millrace.row.BadRowException;
import io.millrace.row.BooleanField;
import io.millrace.row.BytesField;
import io.millrace.row.DecimalField;
import io.millrace.row.DoubleField;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.JsonField;
import io.millrace.row.LongField;
import io.millrace.row.RowWriter;
import io.millrace.row.StringField;
import io.millrace.row.TimestampField;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.Remedy;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import java.math.BigDecimal;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sets one field from a cell, exactly, or says why it can't. One thread owns it. */
public final class FieldReader {
    private static final String[] TRUE = {"true", "t", "yes", "y", "1"};
    private static final String[] FALSE = {"false", "f", "no", "n", "0"};
    private static final int USUAL_SCALE = 9;
    private static final Remedy CORRECT_IT = Remedy.of("correct it");

    private final Field field;
    private final FieldType.Kind kind;
    private final Column column;
    private final boolean isNumber;
    private final int scale;

    /** The most digits that a plain number may have before and after its point. */
    private final int maxWholeDigits;

    private final int maxPlaces;
    private final boolean declared;
    private final boolean takesCodes;
    private final Notation notation;

    private final PlainNumber plain = new PlainNumber();
    private final CellNumber number;
    private final CellTime time;
    private final RecordCells spare;
    private final @Nullable CellNormalizer normalizer;
    private final @Nullable String unit;
    private final Quoting quoting;

    /** A declared field converts whatever it can; an inferred one takes only values like those of its sample. */
    public FieldReader(Field field, boolean declared, Notation notation, CellParsers parsers, Quoting quoting) {
        this(field, declared, notation, parsers, quoting, null, null, true);
    }

    /** With a normalizer, a STRING field holds its numbers or times in their plain form. A number field drops the unit, if one is given.
     * Only one that is declared or {@code isQuantity} takes a CSV cell such as +4420 or 12E3. */
    public FieldReader(
            Field field,
            boolean declared,
            Notation notation,
            CellParsers parsers,
            Quoting quoting,
            @Nullable CellNormalizer normalizer,
            @Nullable String unit,
            boolean isQuantity) {
        this.takesCodes = declared || isQuantity;
        this.normalizer = normalizer;
        this.unit = unit;
        this.quoting = quoting;
        this.field = field;
        this.kind = field.type().kind();
        this.isNumber =
                kind == FieldType.Kind.DOUBLE || kind == FieldType.Kind.BIGINT || kind == FieldType.Kind.DECIMAL;
        this.declared = declared;
        this.notation = notation;
        Character mark = notation.decimalMark();
        boolean pointIsDecimal = mark == null ? !notation.commasLikely() : mark == '.';
        this.column = Column.of(field);
        this.scale = field.type().scale();
        this.maxPlaces = !pointIsDecimal ? 0 : kind == FieldType.Kind.DOUBLE ? Integer.MAX_VALUE : scale;
        this.maxWholeDigits = kind != FieldType.Kind.DECIMAL
                ? Integer.MAX_VALUE
                : scale > Column.MAX_NARROW_PRECISION ? 0 : field.type().precision() - scale;
        this.number = parsers.number();
        this.time = parsers.knownTime();
        this.spare = parsers.spare();
    }

    public Field field() {
        return field;
    }

    /** Null if the field was set or stays NULL; otherwise the value, what is wrong with it, and the fix. */
    public @Nullable Diagnostic read(RecordCells cells, int cell, RowWriter row) {
        RecordCells.Kind written = cells.kind(cell);
        if (written == RecordCells.Kind.NULL) {
            return null;
        }
        if (!declared && !isLikeSample(written)) {
            boolean nonFinite = isNumber && CellKeywords.nonFinite(cells, cell) != 0;
            if (!nonFinite) {
                String what = written == RecordCells.Kind.STRING ? " is a string, not a " : " is not a ";
                return mismatch(cells, cell, what + field.type(), FieldType.JSON);
            }
        }
        try {
            return switch (kind) {
                case STRING -> readString(cells, cell, row);
                case DOUBLE, BIGINT, DECIMAL ->
                    plain.parse(cells, cell) && setPlain(FlatRow.of(row.setNull(field)))
                            ? null
                            : readNumber(cells, cell, row);
                case TIMESTAMP -> readTime(cells, cell, row);
                case BOOLEAN -> readBoolean(cells, cell, row);
                case BYTES -> readBytes(cells, cell, row);
                case JSON -> readJson(cells, cell, row);
            };
        } catch (BadRowException rowIsFull) {
            return FileMessages.badRow(
                    "the value of " + cells.length(cell) + " bytes takes the row past its size limit",
                    Remedy.of("shorten it"),
                    FileRemedies.MAX_ROW_SIZE.advise("raise"));
        }
    }

    /** Whether {@link #readPlain} applies. */
    public boolean isNumber() {
        return isNumber;
    }

    /** Whether the field takes a CSV cell's text as it is. */
    public boolean isVerbatimText() {
        return kind == FieldType.Kind.STRING && normalizer == null;
    }

    /**
     * Sets a number field from the CSV cell that starts here, if that starts with a plain number, and gives the number's end; else -1. A line break and padding follow
     * the cell, and the row has the field's schema.
     */
    public int readPlain(byte[] line, int from, FlatRow row) {
        int end = plain.scan(line, from, Integer.MAX_VALUE);
        return end >= 0 && setPlain(row) ? end : -1;
    }

    private boolean isLikeSample(RecordCells.Kind written) {
        return kind == FieldType.Kind.JSON
                || switch (written) {
                    case BARE, QUOTED, NULL -> true;
                    case BOOLEAN -> kind == FieldType.Kind.BOOLEAN;
                    case NUMBER -> isNumber;
                    case STRING -> kind == FieldType.Kind.STRING;
                    case NESTED -> false;
                };
    }

    private @Nullable Diagnostic readString(RecordCells cells, int cell, RowWriter row) {
        String normalized = normalizer == null ? null : normalizer.plain(cells, cell);
        if (normalized == null) {
            row.setUtf8((StringField) field, cells.bytes(), cells.start(cell), cells.length(cell));
        } else {
            row.set((StringField) field, normalized);
        }
        return null;
    }

    /** Sets the field if the plain number clearly fits it. */
    private boolean setPlain(FlatRow row) {
        if (plain.places() > maxPlaces || plain.wholeDigits() > maxWholeDigits) {
            return false;
        }
        if (kind != FieldType.Kind.DOUBLE) {
            plain.putExact(row, column, scale);
            return true;
        }
        if (!plain.isShort()) {
            return false;
        }
        row.putSlot(column, Double.doubleToRawLongBits(plain.toDouble()));
        return true;
    }

    private @Nullable Diagnostic readNumber(RecordCells cells, int cell, RowWriter row) {
        boolean json = cells.kind(cell) == RecordCells.Kind.NUMBER;
        Character mark = notation.decimalMark();
        boolean parsed = number.parse(cells, cell, json || mark == null ? '.' : mark);
        if (!json && mark == null && (notation.commasLikely() || number.isGrouped())) {
            boolean marked = cells.contains(cell, '.') || cells.contains(cell, ',');
            if (parsed && marked) {
                if (number.parse(cells, cell, ',')) {
                    return Notation.twoNumbers(quoting.quote(cells.text(cell)));
                }
                number.parse(cells, cell, '.');
            } else if (!parsed && notation.commasLikely()) {
                parsed = number.parse(cells, cell, ',');
            }
        }
        if (!parsed) {
            return readNumberWord(cells, cell, row);
        }
        if (!declared && number.hasLeadingZero()) {
            return mismatch(
                    cells, cell, " has a leading zero, which a " + field.type() + " would lose", FieldType.STRING);
        }
        if (!takesCodes && number.looksLikeCode()) {
            return FileMessages.badRow(
                    quoting.quote(cells.text(cell))
                            + " may be a phone number or a code, which a number would not keep as typed",
                    FileRemedies.declaring("keep the column's text with", field.name(), FieldType.STRING),
                    FileRemedies.declaring("read its numbers with", field.name(), field.type()));
        }
        if (!declared && number.hasCurrency()) {
            return mismatch(cells, cell, " has a currency sign, which only a declared number drops", field.type());
        }
        boolean held = kind == FieldType.Kind.DOUBLE ? setDouble(row) : setExact(row);
        return held
                ? null
                : mismatch(
                        cells, cell, " does not fit a " + field.type() + " exactly", typeThatHoldsNumber(cells, cell));
    }

    private @Nullable Diagnostic readNumberWord(RecordCells cells, int cell, RowWriter row) {
        if (CellKeywords.isNull(cells, cell)) {
            return null;
        }
        Units.Measure measure = unit == null ? null : Units.measureIn(cells, cell);
        if (measure != null && measure.unit().equals(unit)) {
            return readNumber(measure.numberIn(spare), 0, row);
        }
        double nonFinite = CellKeywords.nonFinite(cells, cell);
        if (nonFinite != 0) {
            if (kind != FieldType.Kind.DOUBLE) {
                return mismatch(cells, cell, " is not a " + field.type(), FieldType.DOUBLE);
            }
            row.set((DoubleField) field, nonFinite);
            return null;
        }
        for (char mark : new char[] {'.', ','}) {
            if (number.parse(cells, cell, mark)) {
                return FileMessages.badRow(
                        quoting.quote(cells.text(cell)) + " is a number only if '" + mark + "' is the decimal mark",
                        CORRECT_IT,
                        FileRemedies.DECIMAL.advise("read the file with", String.valueOf(mark)));
            }
        }
        return nullOrMisfit(cells, cell);
    }

    private boolean setDouble(RowWriter row) {
        double nearest = number.toDouble();
        row.set((DoubleField) field, nearest);
        return declared ? Double.isFinite(nearest) : number.isHeldBy(nearest);
    }

    private boolean setExact(RowWriter row) {
        long unscaled = number.unscaled(field.type().scale());
        try {
            if (unscaled == CellNumber.UNKNOWN) {
                BigDecimal exact = number.toBigDecimal();
                row.setValue(field, exact);
                return exact != null;
            }
            if (kind == FieldType.Kind.BIGINT) {
                row.set((LongField) field, unscaled);
            } else {
                row.setUnscaled((DecimalField) field, unscaled);
            }
            return true;
        } catch (BadRowException doesNotFit) {
            return false;
        }
    }

    private FieldType typeThatHoldsNumber(RecordCells cells, int cell) {
        BigDecimal exact = number.toBigDecimal();
        if (exact == null) {
            return typeThatHoldsAll(cells, cell);
        }
        if (kind == FieldType.Kind.DOUBLE && number.isInteger() && number.unscaled(0) != CellNumber.UNKNOWN) {
            return FieldType.BIGINT;
        }
        BigDecimal bare = exact.stripTrailingZeros();
        int room = FieldType.MAX_PRECISION - Math.max(0, bare.precision() - bare.scale());
        int scale = Math.max(field.type().scale(), bare.scale());
        if (field.type().isElastic()
                && number.isHeldBy(number.toDouble())
                && (scale > room || bare.scale() > 2 * USUAL_SCALE)) {
            return FieldType.DOUBLE;
        }
        if (scale > room) {
            return typeThatHoldsAll(cells, cell);
        }
        // Spare places, so that the next row does not ask for one more.
        int spare = bare.scale() > 0 ? Math.min(room, USUAL_SCALE) : 0;
        return field.type().isElastic()
                ? FieldType.number(FieldType.MAX_PRECISION, Math.max(scale, Math.min(room, 2 * spare)))
                : FieldType.decimal(FieldType.MAX_PRECISION, Math.max(scale, spare));
    }

    private @Nullable Diagnostic readTime(RecordCells cells, int cell, RowWriter row) {
        DateOrder order = notation.dateOrder();
        long timeNs = order == null ? time.parseUnordered(cells, cell) : time.parse(cells, cell, order);
        timeNs = timeNs == CellTime.INVALID ? time.parseCompactDate(cells, cell) : timeNs;
        if (timeNs != CellTime.INVALID) {
            row.set((TimestampField) field, timeNs);
            return null;
        }
        String value = quoting.quote(cells.text(cell));
        List<DateOrder> orders = time.ordersOf(cells, cell);
        if (!orders.isEmpty()) {
            boolean swapped = order != DateOrder.YEAR_FIRST && orders.get(0) != DateOrder.YEAR_FIRST;
            return order == null
                    ? Notation.twoDates(value, orders)
                    : FileMessages.badRow(
                            value + " has day and " + (swapped ? "month" : "year") + " the other way round",
                            CORRECT_IT,
                            FileRemedies.ordering("read the file with", orders.get(0)));
        }
        if (declared && number.parse(cells, cell, '.')) {
            return FileMessages.badRow(
                    value + " is a number, and a TIMESTAMP would need its unit",
                    FileRemedies.declaring(
                            "give the query a TIMEUNIT, and read it with",
                            field.name(),
                            number.isInteger() ? FieldType.BIGINT : FieldType.DOUBLE));
        }
        return nullOrMisfit(cells, cell);
    }

    private @Nullable Diagnostic readBoolean(RecordCells cells, int cell, RowWriter row) {
        boolean isTrue = CellKeywords.isAny(cells, cell, TRUE);
        if (declared ? isTrue || CellKeywords.isAny(cells, cell, FALSE) : CellKeywords.isBoolean(cells, cell)) {
            row.set((BooleanField) field, isTrue);
            return null;
        }
        return nullOrMisfit(cells, cell);
    }

    private @Nullable Diagnostic readBytes(RecordCells cells, int cell, RowWriter row) {
        try {
            row.set((BytesField) field, Base64.getDecoder().decode(cells.text(cell)));
            return null;
        } catch (IllegalArgumentException e) {
            return mismatch(cells, cell, " is not base64", typeThatHoldsAll(cells, cell));
        }
    }

    private @Nullable Diagnostic readJson(RecordCells cells, int cell, RowWriter row) {
        RecordCells.Kind written = cells.kind(cell);
        if (isCsv(written)) {
            row.set((JsonField) field, JsonText.valid(cells.text(cell)));
        } else if (written == RecordCells.Kind.STRING || CellKeywords.nonFinite(cells, cell) != 0) {
            row.set((JsonField) field, JsonText.string(cells.text(cell)));
        } else {
            // There is no public setter for JSON as bytes; setNull checks that the field is the row's own.
            FlatRow.of(row.setNull(field))
                    .putBytes(Column.of(field), cells.buffer(), cells.start(cell), cells.length(cell));
        }
        return null;
    }

    private @Nullable Diagnostic nullOrMisfit(RecordCells cells, int cell) {
        return CellKeywords.isNull(cells, cell) || cells.text(cell).isBlank()
                ? null
                : mismatch(cells, cell, " is not a " + field.type(), typeThatHoldsAll(cells, cell));
    }

    private Diagnostic mismatch(RecordCells cells, int cell, String problem, FieldType fix) {
        if (quoting == Quoting.HIDDEN && (fix.kind() == FieldType.Kind.STRING || fix.kind() == FieldType.Kind.JSON)) {
            // The value may be a masked one in the wrong column, which a field of text would keep in clear.
            return FileMessages.badRow(quoting.quote(cells.text(cell)) + problem, CORRECT_IT);
        }
        return FileMessages.badRow(
                quoting.quote(cells.text(cell)) + problem,
                CORRECT_IT,
                FileRemedies.declaring("read the column with", field.name(), fix));
    }

    private static FieldType typeThatHoldsAll(RecordCells cells, int cell) {
        return isCsv(cells.kind(cell)) ? FieldType.STRING : FieldType.JSON;
    }

    private static boolean isCsv(RecordCells.Kind written) {
        return written == RecordCells.Kind.BARE || written == RecordCells.Kind.QUOTED;
    }
}
