package io.millrace.connectors.files.internal.csv;

import io.millrace.connectors.files.internal.ReadSettings;
import io.millrace.connectors.files.internal.cell.CellKeywords;
import io.millrace.connectors.files.internal.cell.CellParsers;
import io.millrace.connectors.files.internal.cell.RecordCells;
import io.millrace.row.Field;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Weighs whether a table's first record is a header, by the rows below it and by the names that are declared or used. */
final class HeaderEvidence {
    private static final Pattern NUMBERED = Pattern.compile("column\\d+", Pattern.CASE_INSENSITIVE);

    /** What people and spreadsheets write where a number is missing. Above numbers it proves no header. */
    private static final Pattern NO_VALUE = Pattern.compile(
            "[-?.*_\\u2013\\u2014]+|#[a-z/0]+[!?]|n\\.[ad]\\.?|\\(?(null|blank|empty|missing|unknown|undefined|pending|tb[ad])\\)?",
            Pattern.CASE_INSENSITIVE);

    /** What a row may say in place of a number. Some name columns too, so they prove neither a header nor a row. */
    private static final Pattern NO_NUMBER = Pattern.compile(
            "not? .+|mkt|market|halt(ed)?|suspended|closed|cancell?ed|absent|err(or)?|fail(ed)?|invalid|bad|oops|free|off(line)?|timeout|dn[fs]|x+|abc|zero|one|two|three|four|five|six|seven|eight|nine|ten",
            Pattern.CASE_INSENSITIVE);

    private final ReadSettings settings;
    private final CellParsers parsers;
    private final List<String> names;
    private final List<Candidate> columns = new ArrayList<>();
    private boolean hasRows;

    enum Verdict {
        HEADER,
        ROW,
        UNKNOWN
    }

    /** How a cell is written. */
    private enum Look {
        NOTHING,
        /** A number, a time, true or false. */
        VALUE,
        /** Other text that starts with a digit, such as 09:30. */
        FIGURE,
        /** Other text with a digit or an {@code @}. */
        CODE,
        UPPER_CASE,
        CAPITALIZED,
        LOWER_CASE
    }

    /**
     * @param written the first record's cells, tidied
     * @param names the columns' names if it is the header
     */
    HeaderEvidence(
            RecordCells first, List<String> written, List<String> names, ReadSettings settings, CellParsers parsers) {
        this.settings = settings;
        this.parsers = parsers;
        this.names = names;
        for (int i = 0; i < written.size(); i++) {
            columns.add(new Candidate(written.get(i), lookOf(first, i), first.kind(i) == RecordCells.Kind.QUOTED));
        }
    }

    void observe(RecordCells row) {
        hasRows = true;
        for (int i = 0; i < Math.min(row.count(), columns.size()); i++) {
            columns.get(i).observe(row, i, lookOf(row, i));
        }
    }

    /** @param isWholeSchema whether the schema has as many fields as the table has columns */
    Verdict verdict(boolean isWholeSchema) {
        List<String> declared = settings.declared().stream().map(Field::name).toList();
        // A cell P of a row of numbers is no proof of a column p.
        boolean hasValues = count(Candidate::isValue) > 0;
        Predicate<String> isCell = name -> columns.stream()
                .anyMatch(column -> hasValues ? column.text.equals(name) : column.text.equalsIgnoreCase(name));
        if (isProvedByFile()
                || (declared.size() >= names.size()
                        && declared.subList(0, names.size()).equals(names)
                        && declared.stream().anyMatch(isCell))
                || (!declared.isEmpty() && declared.stream().allMatch(isCell))) {
            return Verdict.HEADER;
        }
        if (isWholeSchema) {
            return hasValues || declared.stream().noneMatch(names::contains) || areNumbered(declared)
                    ? Verdict.ROW
                    : Verdict.UNKNOWN;
        }
        List<String> used = Stream.of(
                        declared,
                        settings.alsoRead(),
                        Stream.ofNullable(settings.timeField()).toList())
                .flatMap(List::stream)
                .toList();
        if (used.stream().anyMatch(isCell)
                || settings.expectedPaths().stream()
                        .map(path -> String.join(".", path))
                        .anyMatch(isCell)) {
            return Verdict.HEADER;
        }
        boolean isLikeRows = hasValues && count(Candidate::standsOut) == 0 && !hasRunOfYears();
        if (isLikeRows || areNumbered(used)) {
            return Verdict.ROW;
        }
        return settings.placement().mayRead().stream().anyMatch(isCell) ? Verdict.HEADER : Verdict.UNKNOWN;
    }

    /**
     * Whether this record, which stands below a header, is one too. It has a word above each column of values, and more than one odd
     * value would explain.
     *
     * @param fillsGap whether it has a cell where the header has no name
     */
    boolean isSecondHeader(boolean fillsGap) {
        return count(Candidate::standsOut) > 0
                && count(column -> column.headsValues() && !column.standsOut()) == 0
                && (distinct(Candidate::namesValues) > 1
                        || count(Candidate::isUsualAboveValues) > 0
                        || (isLetters() && columns.size() > 1)
                        || readsAsNames()
                        || (fillsGap && isProvedByFile()));
    }

    boolean hasOnlyWords() {
        return count(column -> column.look == Look.VALUE || column.look == Look.FIGURE) == 0;
    }

    /** Whether the query names one of its cells, or most are usual names. That needs no row below. */
    boolean readsAsNames() {
        return count(column -> column.isWord() && settings.uses(column.text)) > 0
                || 2 * count(column -> column.isUsualName) > columns.size();
    }

    private boolean isProvedByFile() {
        int values = count(Candidate::isValue);
        int words = count(Candidate::isWord);
        int usualNames = count(Candidate::isNamedAsUsual);
        int contrasts = distinct(Candidate::namesValues);
        boolean hasCellOfRow = hasCellOfRow();
        boolean hasUsualName = hasNamedKey()
                || count(column -> column.isUsualAboveValues() && (column.isUsualName || !hasCellOfRow)) > 0;
        if (hasUsualName && count(Candidate::standsOut) > 2 * values) {
            return true;
        }
        int recurrences = count(column -> column.recurs && column.isWord() && !column.isUsualName);
        if (contrasts > 2 * values + recurrences) {
            // One word among numbers may be an odd value, as in ACME,AUCTION,B.
            return contrasts > 1
                    || isLetters()
                    || (!hasCellOfRow && (lead() > 0 || (isInOneCase() && (lead() == 0 || usualNames > 0))));
        }
        if (recurrences > 0) {
            return false;
        }
        if (values > 0) {
            return 2 * usualNames > words
                    && (count(Candidate::standsOut) > 0 || values == count(Candidate::isYearAboveOthers));
        }
        if (isLetters()) {
            return count(column -> !column.hasLetters) > 0;
        }
        if (usualNames == 0) {
            return words > 1 && count(column -> column.look == Look.LOWER_CASE && column.isWrittenApart()) == words;
        }

        Candidate key = columns.get(0);
        boolean isKeyAName =
                hasNamedKey() || (key.isLetter() && (!key.hasLetters || count(Candidate::isWrittenApart) > 0));
        return lead() > 0 || (isInOneCase() && (!hasRows || (isKeyAName && 2 * usualNames >= words)));
    }

    /** A table's first column is its key, and a row's key is no word that names columns. */
    private boolean hasNamedKey() {
        return columns.get(0).isNamedAsUsual();
    }

    /** How many more of its words are usual names or unlike their columns than are neither. */
    private int lead() {
        return 2 * count(column -> column.namesValues() || column.isNamedAsUsual() || column.isWrittenApart())
                - count(Candidate::isWord);
    }

    /** As {@code k,v} is. Capitals are common in rows, so they count only above columns that have none. */
    private boolean isLetters() {
        return Stream.of(Look.LOWER_CASE, Look.UPPER_CASE)
                .anyMatch(look -> columns.stream()
                        .allMatch(column -> column.look == look
                                && column.isLetter()
                                && (look == Look.LOWER_CASE || !column.hasLetters)));
    }

    /** Whether it has a mark for no value or, past the first column, a letter above letters. */
    private boolean hasCellOfRow() {
        return count(column -> column.look == Look.NOTHING && !column.text.isEmpty()) > 0
                || columns.stream().skip(1).anyMatch(column -> column.isLetter() && column.hasLetters);
    }

    /** Whether its words are all written alike, as names are. Capitals, and codes above codes, are as usual in a row. */
    private boolean isInOneCase() {
        List<Look> cases = columns.stream()
                .filter(column -> column.isWord() && !(column.isNamedAsUsual() && column.look == Look.UPPER_CASE))
                .map(column -> column.look == Look.CODE && column.below.contains(Look.CODE) && !column.isNamedAsUsual()
                        ? Look.UPPER_CASE
                        : caseOf(column.text))
                .distinct()
                .toList();
        return cases.size() <= 1 && !cases.contains(Look.UPPER_CASE);
    }

    /** Such years head columns as often as they are a bid and an ask. */
    private boolean hasRunOfYears() {
        List<Integer> years = columns.stream()
                .filter(Candidate::isYearAboveOthers)
                .map(column -> Integer.valueOf(column.text))
                .toList();
        return years.size() > 1
                && years.size() == count(Candidate::isValue)
                && Math.abs(years.get(0) - years.get(1)) == 1;
    }

    private static boolean areNumbered(List<String> used) {
        return !used.isEmpty() && used.stream().allMatch(NUMBERED.asMatchPredicate());
    }

    private int count(Predicate<Candidate> test) {
        return (int) columns.stream().filter(test).count();
    }

    private int distinct(Predicate<Candidate> test) {
        return (int) columns.stream()
                .filter(test)
                .map(column -> column.text)
                .distinct()
                .count();
    }

    private Look lookOf(RecordCells cells, int cell) {
        if (CellKeywords.isNull(cells, cell) || CellKeywords.nonFinite(cells, cell) != 0) {
            return Look.NOTHING;
        }
        if (RecordShape.isValue(cells, cell, parsers) || CellKeywords.isBoolean(cells, cell)) {
            return Look.VALUE;
        }
        String text = cells.text(cell);
        if (NO_VALUE.matcher(text).matches()) {
            return Look.NOTHING;
        }
        if (text.chars().anyMatch(c -> Character.isDigit(c) || c == '@')) {
            return Character.isDigit(text.charAt(0)) ? Look.FIGURE : Look.CODE;
        }
        return caseOf(text);
    }

    /** A script with no letter case counts as lower case. */
    private static Look caseOf(String text) {
        if (text.chars().anyMatch(Character::isUpperCase) && text.chars().noneMatch(Character::isLowerCase)) {
            return Look.UPPER_CASE;
        }
        int initial = text.codePoints().filter(Character::isLetter).findFirst().orElse(' ');
        return Character.isUpperCase(initial) ? Look.CAPITALIZED : Look.LOWER_CASE;
    }

    /** A cell of the first record, and what stands below it. */
    private static final class Candidate {
        final String text;
        final Look look;
        final boolean isUsualName;
        boolean recurs;
        private final boolean isQuoted;
        private final Set<Look> below = EnumSet.noneOf(Look.class);
        private int filled;
        private int values;
        private int quoted;
        private int years;
        private boolean hasLetters;

        Candidate(String text, Look look, boolean isQuoted) {
            this.text = text;
            this.look = look;
            this.isQuoted = isQuoted;
            this.isUsualName = isWord() && ColumnWords.isName(text);
        }

        void observe(RecordCells row, int cell, Look seen) {
            if (seen != Look.NOTHING) {
                String value = row.text(cell);
                below.add(seen);
                filled++;
                values += seen == Look.VALUE ? 1 : 0;
                quoted += row.kind(cell) == RecordCells.Kind.QUOTED ? 1 : 0;
                years += look == Look.VALUE && RecordShape.isYear(value) ? 1 : 0;
                recurs |= value.equals(text);
                hasLetters |= seen == look && value.length() == 1;
            }
        }

        boolean isNamedAsUsual() {
            return isUsualName && !recurs;
        }

        boolean isLetter() {
            return text.length() == 1 && Character.toLowerCase(text.charAt(0)) != Character.toUpperCase(text.charAt(0));
        }

        boolean headsValues() {
            return values > 0 && 2 * values >= filled;
        }

        /** Whether it stands out, and is no word that a row would put there. */
        boolean namesValues() {
            return standsOut() && !NO_NUMBER.matcher(text).matches();
        }

        boolean isUsualAboveValues() {
            return namesValues() && !recurs && ColumnWords.isMeasure(text);
        }

        boolean isWord() {
            return look != Look.NOTHING && look != Look.VALUE && look != Look.FIGURE;
        }

        boolean isValue() {
            return look == Look.VALUE ? !standsOut() : look == Look.FIGURE && 2 * values <= filled;
        }

        boolean isYearAboveOthers() {
            return RecordShape.isYear(text) && 2 * years <= filled;
        }

        /** Whether it is a word above numbers or times, or has quotes above bare ones. A code such as A1 may be one of many among them. */
        boolean standsOut() {
            if (values == 0 || (recurs && !isUsualName && isWord())) {
                return false;
            }
            return isWord()
                    ? look == Look.CODE ? values == filled : 2 * values >= filled
                    : look == Look.VALUE && isQuoted && quoted == 0 && !text.contains(",");
        }

        /** Whether no cell below has its letter case. Capitals are common in codes, so they count only above text with digits. A lone letter shows nothing. */
        boolean isWrittenApart() {
            return filled > 0
                    && !isLetter()
                    && !headsValues()
                    && !below.contains(look)
                    && switch (look) {
                        case LOWER_CASE, CAPITALIZED -> true;
                        case UPPER_CASE -> !below.contains(Look.CAPITALIZED) && !below.contains(Look.LOWER_CASE);
                        default -> false;
                    };
        }
    }
}
