package io.millrace.connectors.files.internal.csv;

import io.millrace.connectors.files.TotalsPolicy;
import io.millrace.connectors.files.internal.ReadSettings;
import io.millrace.connectors.files.internal.TextInput;
import io.millrace.connectors.files.internal.cell.FieldReader;
import io.millrace.connectors.files.internal.cell.RecordCells;
import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.connectors.files.internal.text.FileRemedies;
import io.millrace.row.BadRowException;
import io.millrace.row.FieldType;
import io.millrace.row.diagnostic.DiagnosedIOException;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a table's rows of totals from being read as data. It skips only one that is proved to be such, by its label, a sum, and a
 * shape that no other row has. One that may as well be data is a bad row, unless the user has said what to do. One thread owns it.
 */
final class TotalsRows {
    private static final double EXACT = 1e-9;

    /** A report rounds its rows and its totals apart. */
    private static final double ROUNDED = 0.005;

    /** What a report lists below its totals. */
    private static final Pattern STATISTIC =
            Pattern.compile("\\W*(average|avg|mean|median|count|(min|max)(imum)?)\\W*", Pattern.CASE_INSENSITIVE);

    private static final MathContext SURE_DIGITS = new MathContext(12);

    private final ReadSettings settings;
    private final TextInput input;
    private final char delimiter;
    private final FieldReader[] readers;
    private final Column[] numbers;
    private final UsualRows usualRows;
    private final boolean applies;
    private final boolean drops;
    private final double[] values;
    private final double[] sums;
    private final double[] sumsAtLastTotal;
    /** How many numbers other than 0 each sum has. */
    private final long[] terms;

    private long rows;
    private long rowsAtLastTotal;
    private long skipped;

    /** What to say if a stream ends with no further number. */
    private @Nullable Diagnostic doubtIfLast;

    private enum Finding {
        DATA,
        DOUBTFUL_IF_LAST,
        DOUBTFUL,
        PROVED
    }

    TotalsRows(ReadSettings settings, TextInput input, char delimiter, FieldReader[] readers) {
        this.settings = settings;
        this.input = input;
        this.delimiter = delimiter;
        this.readers = readers;
        this.numbers = Arrays.stream(readers)
                .filter(FieldReader::isNumber)
                .map(reader -> Column.of(reader.field()))
                .toArray(Column[]::new);
        this.usualRows = new UsualRows(readers);
        this.applies = numbers.length > 0 && settings.placement().totals() != TotalsPolicy.KEEP;
        this.drops = settings.placement().totals() == TotalsPolicy.DROP;
        this.values = new double[numbers.length];
        this.sums = new double[numbers.length];
        this.terms = new long[numbers.length];
        this.sumsAtLastTotal = new double[numbers.length];
    }

    /** Whether the next row has to go to {@link #skips} whatever it holds. */
    boolean wantsCells() {
        return applies && (usualRows.wantsMore() || rows == rowsAtLastTotal);
    }

    /** Whether these cells have to go to {@link #skips}, whatever their numbers. */
    boolean wants(RecordCells cells) {
        for (int i = 0; applies && i < cells.count(); i++) {
            if (TotalsLabel.of(cells, i) != TotalsLabel.NONE) {
                return true;
            }
        }
        return wantsCells();
    }

    /** Takes a row that has no label, unless one of its numbers is the sum of those above. Then it has to go to {@link #skips}. */
    boolean takes(FlatRow row) {
        if (applies) {
            boolean hasSum = false;
            for (int i = 0; i < numbers.length; i++) {
                values[i] = valueOf(row, numbers[i]);
                hasSum |= isSum(values[i], sums[i], EXACT);
            }
            if (hasSum) {
                return false;
            }
            addValues();
        }
        return true;
    }

    /**
     * Whether these cells are a row of totals, which it then warns of. It leaves the row all NULL.
     *
     * @throws BadRowException if they may be one
     */
    boolean skips(RecordCells cells, FlatRow row) {
        for (int i = 0; i < Math.min(cells.count(), readers.length); i++) {
            if (readers[i].isNumber()
                    && TotalsLabel.of(cells, i) == TotalsLabel.NONE
                    && readers[i].read(cells, i, row) != null) {
                row.setNull(readers[i].field());
            }
        }
        for (int i = 0; i < numbers.length; i++) {
            values[i] = valueOf(row, numbers[i]);
        }
        row.clear();
        Finding finding = examine(cells);
        if (finding == Finding.DOUBTFUL_IF_LAST
                && (drops || !settings.live())
                && input.hasOnlyNotesLeft(PaddedCells.isPadding(delimiter) ? ' ' : delimiter)) {
            finding = Finding.DOUBTFUL;
        }
        if (finding == Finding.DATA || finding == Finding.DOUBTFUL_IF_LAST) {
            addValues();
            if (finding == Finding.DOUBTFUL_IF_LAST) {
                doubtIfLast =
                        doubt("was the last row, and may be a total of the others. It was read before that was known");
            }
            if (usualRows.wantsMore()) {
                usualRows.observe(cells);
            }
            return false;
        }
        doubtIfLast = null;
        System.arraycopy(sums, 0, sumsAtLastTotal, 0, sums.length);
        rowsAtLastTotal = rows;
        if (finding == Finding.DOUBTFUL && !drops) {
            throw settings.quoting().badRow(doubt("may be a row of totals or a row like any other"), input.text());
        }
        if (skipped++ == 0) {
            settings.warn(
                    quoted() + " is taken for a row of totals, and skipped",
                    FileRemedies.TOTALS.advise("read it as a row with", "keep"));
        }
        return true;
    }

    /** A stream's row is not held back to see whether it is the last, so that doubt comes only at the stream's end. */
    void checkEnd() throws IOException {
        Diagnostic doubt = doubtIfLast;
        doubtIfLast = null;
        if (doubt != null) {
            throw new DiagnosedIOException(doubt, null);
        }
    }

    /** Once reading is at an end. */
    void report() {
        if (skipped > 1) {
            settings.warn(settings.name() + ": skipped " + skipped + " rows of totals");
        }
    }

    private Finding examine(RecordCells cells) {
        int labelAt = -1;
        int firstText = -1;
        int firstFilled = -1;
        int texts = 0;
        TotalsLabel label = TotalsLabel.NONE;
        for (int i = Math.min(cells.count(), readers.length) - 1; i >= 0; i--) {
            if (!UsualRows.isEmpty(cells, i)) {
                TotalsLabel own = TotalsLabel.of(cells, i);
                firstFilled = i;
                if (own != TotalsLabel.NONE && own.compareTo(label) >= 0) {
                    label = own;
                    labelAt = i;
                }
                if (own != TotalsLabel.NONE || !readers[i].isNumber()) {
                    firstText = i;
                    texts++;
                }
            }
        }
        if (label == TotalsLabel.NONE) {
            if (rows > 0
                    && rows == rowsAtLastTotal
                    && texts == 1
                    && STATISTIC.matcher(cells.text(firstText)).matches()) {
                return Finding.DOUBTFUL;
            }
            return mayBeUnlabelledTotal(cells, firstText) ? Finding.DOUBTFUL_IF_LAST : Finding.DATA;
        }
        int filled = filled();
        boolean isAlone = texts == 1;
        boolean isMisshapen = usualRows.showsHoleIn(cells)
                || !Column.of(readers[labelAt].field()).isVariable();
        if (label != TotalsLabel.FIRST_WORD && isAlone && isMisshapen && matches(EXACT) > 0) {
            return Finding.PROVED;
        }
        // A total may have an average or a count beside its sums. Below one row, a sum is only the same number again.
        int matches = matches(rows - rowsAtLastTotal > 1 || rowsAtLastTotal > 1 ? ROUNDED : EXACT);
        boolean isKey = (matches > 0 || (isAlone && label == TotalsLabel.WHOLE)) && usualRows.has(cells, labelAt);
        if (matches > 0 && !isKey && (isAlone || (rows > 1 && (matches == filled || isMisshapen)))) {
            return Finding.DOUBTFUL;
        }
        if (label != TotalsLabel.WHOLE || !isAlone || isKey || filled == 0) {
            return Finding.DATA;
        }
        if (isMisshapen || (rows == 0 && labelAt == firstFilled)) {
            return Finding.DOUBTFUL;
        }
        return labelAt == firstFilled ? Finding.DOUBTFUL_IF_LAST : Finding.DATA;
    }

    /** Whether it adds up the rows above, under a label in any language or none, and doesn't merely go on as they do. */
    private boolean mayBeUnlabelledTotal(RecordCells cells, int firstText) {
        long mostTerms = 0;
        boolean mayBeChance = true;
        for (int i = 0; i < values.length; i++) {
            if (terms[i] > 1 && isSum(values[i], sums[i], EXACT)) {
                mostTerms = Math.max(mostTerms, terms[i]);
                mayBeChance &= isRound(values[i]);
            }
        }
        if (mostTerms == 0 || usualRows.showsHoleIn(cells)) {
            return mostTerms > 0;
        }
        boolean areAllSums = matches(EXACT) == filled();
        if (firstText < 0) {
            return areAllSums && !mayBeChance;
        }
        // A time of its own, or a key that has come before, makes it a row. So do 10, 20, 30 under like names.
        return Column.of(readers[firstText].field()).isVariable()
                && !usualRows.has(cells, firstText)
                && ((areAllSums && mostTerms > 2) || !mayBeChance || !usualRows.resembles(cells, firstText));
    }

    /** Whether it has at most two digits besides zeros. */
    private static boolean isRound(double value) {
        return new BigDecimal(value, SURE_DIGITS).stripTrailingZeros().precision() <= 2;
    }

    private void addValues() {
        for (int i = 0; i < values.length; i++) {
            sums[i] += values[i];
            terms[i] += values[i] != 0 ? 1 : 0;
        }
        rows++;
        if (doubtIfLast != null && filled() > 0) {
            doubtIfLast = null;
        }
    }

    private int filled() {
        int count = 0;
        for (double value : values) {
            count += value != 0 ? 1 : 0;
        }
        return count;
    }

    /** How many of the row's numbers add up all rows above, or those since the last total. */
    private int matches(double tolerance) {
        int count = 0;
        for (int i = 0; i < values.length; i++) {
            count += isSum(values[i], sums[i], tolerance) || isSum(values[i], sums[i] - sumsAtLastTotal[i], tolerance)
                    ? 1
                    : 0;
        }
        return count;
    }

    private Diagnostic doubt(String what) {
        return FileMessages.badRow(
                quoted() + " " + what,
                FileRemedies.TOTALS.advise("leave such rows out with", "drop"),
                FileRemedies.TOTALS.advise("read them with", "keep"));
    }

    private String quoted() {
        return settings.where(input.line()) + ", " + settings.quote(input.text()) + ",";
    }

    /** 0 is no sum. */
    private static boolean isSum(double value, double sum, double tolerance) {
        return Math.abs(value - sum) < tolerance * Math.abs(value);
    }

    /** A decimal's is unscaled, and a NULL's is 0. */
    private static double valueOf(FlatRow row, Column column) {
        long low = row.longAt(column.offset());
        if (column.isWide()) {
            long high = row.longAt(column.offset() + Long.BYTES) + (low >>> 63);
            return high == 0 ? (double) low : (double) low + 0x1p64 * (double) high;
        }
        return column.is(FieldType.Kind.DOUBLE) ? Double.longBitsToDouble(low) : (double) low;
    }
}
