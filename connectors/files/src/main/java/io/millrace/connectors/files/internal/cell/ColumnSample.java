package io.millrace.connectors.files.internal.cell;

import io.millrace.connectors.files.DateOrder;
import io.millrace.connectors.files.internal.text.Quoting;
import io.millrace.row.FieldType;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the sample shows of one column: how many of its values each type and notation can read. */
public final class ColumnSample {
    /** A column with this many more words than other values is text, whatever follows. */
    private static final int CLEARLY_TEXT = 100;

    private final @Nullable FieldType declared;
    private final boolean isTime;
    private final CellParsers parsers;
    private final PlainNumber plain = new PlainNumber();
    private final NumberSample withPoint = new NumberSample();
    private final NumberSample withComma = new NumberSample();
    private final Tally numbers = new Tally();
    private final Tally times = new Tally();
    private final Tally booleans = new Tally();
    private final Tally words = new Tally();
    private int nonFinite;
    private final Map<DateOrder, Integer> timesByOrder = new EnumMap<>(DateOrder.class);
    private int compactDates;
    private boolean leadingZero;
    private boolean currency;
    private final Tally measures = new Tally();
    private final Set<String> units = new HashSet<>();
    private @Nullable Example twoNumbers;
    private @Nullable Example twoDates;

    /** A value to show in a message. */
    public record Example(long line, String text) {}

    /** A column that {@code isTime} is the time of the rows, and has no unit. */
    public ColumnSample(@Nullable FieldType declared, boolean isTime, CellParsers parsers) {
        this.declared = declared;
        this.isTime = isTime || FieldType.TIMESTAMP.equals(declared);
        this.parsers = parsers;
    }

    public void observe(RecordCells cells, int cell, long line) {
        compactDates += isTime && parsers.knownTime().isCompactDate(cells, cell) ? 1 : 0;
        if (words.count > CLEARLY_TEXT + measures.count + numbers.count + times.count + booleans.count
                || observePlain(cells, cell, line)
                || CellKeywords.isNull(cells, cell)) {
            return;
        }
        if (CellKeywords.nonFinite(cells, cell) != 0) {
            nonFinite++;
        } else if (CellKeywords.isBoolean(cells, cell)) {
            booleans.add(cells, cell, line);
        } else if (!observeNumber(cells, cell, line)
                && !observeTime(cells, cell, line)
                && !observeMeasure(cells, cell, line)
                && !cells.text(cell).isBlank()) {
            words.add(cells, cell, line);
        }
    }

    /** A value that shows why the column is text, if its numbers have a currency sign or all have one unit, and it has nothing else. */
    public @Nullable Example measure() {
        return declared == null && isAll(numbers.count + nonFinite + measures.count) && (currency || units.size() == 1)
                ? Objects.requireNonNullElse(measures.first, numbers.first)
                : null;
    }

    /** The one unit that stands beside a declared column's numbers, if there is one. */
    public @Nullable String unit() {
        return declared != null && units.size() == 1 ? units.iterator().next() : null;
    }

    /** The decimal mark that this column's numbers prove; null if they allow both, or neither. */
    public @Nullable Character provenMark() {
        if (!hasNumbers() || allows('.') == allows(',')) {
            return null;
        }
        if (allows('.')) {
            return '.';
        }
        return withComma.hasFraction() ? Character.valueOf(',') : null;
    }

    /** The order that this column's dates prove; null if they allow several, or none. */
    public @Nullable DateOrder provenOrder() {
        List<DateOrder> orders = orders();
        return orders.size() == 1 ? orders.get(0) : null;
    }

    /** The orders in which all of the column's dates can be read. */
    public List<DateOrder> orders() {
        return Stream.of(DateOrder.values())
                .filter(order -> hasTimes() && timesByOrder.getOrDefault(order, 0) == times.count)
                .toList();
    }

    /** A number that the two decimal marks read differently, if all of the column's numbers allow both. */
    public @Nullable Example twoNumbers() {
        return hasNumbers() && allows('.') && allows(',') ? twoNumbers : null;
    }

    /** A date that has several meanings, if all of the column's dates allow several orders. */
    public @Nullable Example twoDates() {
        return orders().size() > 1 ? twoDates : null;
    }

    /** Whether it is the rows' time, and all its values are dates such as 20240320. */
    public boolean isCompactDates() {
        return declared == null && isAll(compactDates);
    }

    /** Whether a fraction, a minus or a signed exponent shows that the column holds no codes. */
    public boolean isQuantity() {
        return withPoint.isQuantity() || withComma.isQuantity();
    }

    /** Whether the column is numbers, or would be but for some odd cells. */
    public boolean hasNumbers() {
        return mayBeNumbers() || (declared == null && !isCodes() && !currency && isMost(numbers.count));
    }

    /** Whether the column is times, or would be but for some odd cells. */
    public boolean hasTimes() {
        return mayBeTimes() || (declared == null && isMost(times.count));
    }

    /** Whether most of its values are numbers or times, and not codes that only resemble them. */
    public boolean looksTyped() {
        return (hasNumbers() || hasTimes())
                && (whyText(Quoting.SHOWN) != null
                        || !type(new Notation(provenMark(), false, null), NumberSample.Extent.FILE)
                                .equals(FieldType.STRING));
    }

    public boolean hasValues() {
        return total() > 0;
    }

    public FieldType type(Notation notation, NumberSample.Extent extent) {
        if (declared != null) {
            return declared;
        }
        if (isCompactDates() || (mayBeTimes() && !orders().isEmpty())) {
            return FieldType.TIMESTAMP;
        }
        if (mayBeNumbers()) {
            char mark = Objects.requireNonNullElse(notation.decimalMark(), '.');
            NumberSample read = mark == '.' ? withPoint : withComma;
            if (allows(mark) && (!read.isAllDoubtful() || read.hasFraction() || mark == ',')) {
                return nonFinite > 0 ? FieldType.INFERRED_DOUBLE : read.type(extent, FieldType.INFERRED_STRING);
            }
        }
        return isAll(booleans.count)
                ? FieldType.BOOLEAN
                : hasValues() ? FieldType.INFERRED_STRING : FieldType.UNSAMPLED_STRING;
    }

    /** Why a column that is mostly numbers, times or booleans is text; null if it is plainly text. */
    public @Nullable String whyText(Quoting quoting) {
        if (units.size() > 1 && isAll(numbers.count + measures.count)) {
            return "its numbers have different units";
        }
        if (mayBeNumbers()) {
            return allows('.') && allows(',') ? null : "the decimal mark of its numbers is unclear";
        }
        if (mayBeTimes()) {
            return "some of its dates have the day first and some the month";
        }
        Tally most = Stream.of(numbers, times, booleans)
                .max(Comparator.comparingInt(tally -> tally.count))
                .orElseThrow();
        if (2 * most.count < total() || (most.equals(numbers) && leadingZero)) {
            return null;
        }
        return Stream.of(words, numbers, times, booleans)
                .filter(tally -> !tally.equals(most))
                .flatMap(tally -> Stream.ofNullable(tally.first))
                .findFirst()
                .map(odd ->
                        "line " + odd.line() + " holds " + quoting.quote(odd.text()) + ", unlike most of its values")
                .orElse(null);
    }

    /** The type that most of the column's values have. */
    public FieldType usualType(NumberSample.Extent extent) {
        if (numbers.count >= Math.max(times.count, booleans.count)) {
            return (withPoint.count() < withComma.count() ? withComma : withPoint).type(extent, FieldType.DOUBLE);
        }
        return times.count >= booleans.count ? FieldType.TIMESTAMP : FieldType.BOOLEAN;
    }

    /** The short way for a plain number, unless its point may be a thousands mark. */
    private boolean observePlain(RecordCells cells, int cell, long line) {
        if (!plain.parse(cells, cell) || !NumberSample.isUsual(plain) || plain.places() == CellNumber.GROUP_DIGITS) {
            return false;
        }
        withPoint.add(plain);
        if (plain.places() == 0) {
            withComma.add(plain);
        }
        numbers.add(cells, cell, line);
        return true;
    }

    private boolean observeNumber(RecordCells cells, int cell, long line) {
        boolean point = observeNumber(cells, cell, '.', withPoint);
        boolean comma = observeNumber(cells, cell, ',', withComma);
        if (point && comma && twoNumbers == null && (cells.contains(cell, '.') || cells.contains(cell, ','))) {
            twoNumbers = new Example(line, cells.text(cell));
        }
        if (point || comma) {
            numbers.add(cells, cell, line);
        }
        return point || comma;
    }

    private boolean observeNumber(RecordCells cells, int cell, char mark, NumberSample read) {
        CellNumber number = parsers.number();
        if (!number.parse(cells, cell, mark)) {
            return false;
        }
        read.add(number);
        currency |= number.hasCurrency();
        leadingZero |= number.hasLeadingZero();
        return true;
    }

    /** Only a declared number counts as one without its unit. */
    private boolean observeMeasure(RecordCells cells, int cell, long line) {
        Units.Measure measure = Units.measureIn(cells, cell);
        if (measure == null) {
            return false;
        }
        units.add(measure.unit());
        measures.add(cells, cell, line);
        return declared != null && mayBeNumbers() && observeNumber(measure.numberIn(parsers.spare()), 0, line);
    }

    private boolean observeTime(RecordCells cells, int cell, long line) {
        CellTime time = isTime ? parsers.knownTime() : parsers.time();
        int orders = 0;
        for (DateOrder order : DateOrder.values()) {
            if (time.parse(cells, cell, order) != CellTime.INVALID) {
                timesByOrder.merge(order, 1, Integer::sum);
                orders++;
            }
        }
        if (orders > 1 && twoDates == null && time.parseUnordered(cells, cell) == CellTime.INVALID) {
            twoDates = new Example(line, cells.text(cell));
        }
        if (orders > 0) {
            times.add(cells, cell, line);
        }
        return orders > 0;
    }

    private boolean isCodes() {
        return leadingZero || ((withPoint.isCodes() || withComma.isCodes()) && !isQuantity());
    }

    private boolean mayBeNumbers() {
        if (declared == null) {
            return !isCodes() && !currency && isAll(numbers.count + nonFinite);
        }
        return declared.equals(FieldType.DOUBLE)
                || declared.equals(FieldType.BIGINT)
                || declared.kind() == FieldType.Kind.DECIMAL;
    }

    private boolean mayBeTimes() {
        return declared == null ? isAll(times.count) : declared.equals(FieldType.TIMESTAMP);
    }

    private boolean allows(char mark) {
        return (mark == '.' ? withPoint : withComma).count() == numbers.count;
    }

    private boolean isMost(int count) {
        return count > 0 && 2 * count >= total();
    }

    private boolean isAll(int count) {
        return count > 0 && count == total();
    }

    private int total() {
        return numbers.count + nonFinite + times.count + booleans.count + words.count;
    }

    private static final class Tally {
        int count;

        @Nullable
        Example first;

        void add(RecordCells cells, int cell, long line) {
            if (count++ == 0) {
                first = new Example(line, cells.text(cell));
            }
        }
    }
}
