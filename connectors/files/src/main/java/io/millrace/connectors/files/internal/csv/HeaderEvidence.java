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

    /** What a row may say in place of a number. Some name columns too. */
    private static final Pattern NO_NUMBER = Pattern.compile(
            "mkt|market|halt(ed)?|suspended|closed|cancell?ed|absent|err(or)?|fail(ed)?|invalid|bad|oops|free|off(line)?|timeout|dn[fs]|x+|abc|zero|one|two|three|four|five|six|seven|eight|nine|ten",
            Pattern.CASE_INSENSITIVE);

    private static final int MANY_VALUES = 20;

    private final ReadSettings settings;
    private final CellParsers parsers;
    private final List<String> names;
    private final List<Candidate> columns = new ArrayList<>();
    private boolean hasRows;

    enum Verdict {
        HEADER,
        /** Its words above numbers make it one, though its other cells are written as their columns are. */
        LIKELY_HEADER,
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
        if (settings.placement().mayRead().stream().anyMatch(isCell)) {
            return Verdict.HEADER;
        }
        return count(Candidate::namesValues) > 0 && count(Candidate::suggestsRow) == 0
                ? Verdict.LIKELY_HEADER
                : Verdict.UNKNOWN;
    }

    /** Whether it is all that the input has, and is written as programs write names. */
    boolean isLoneLowerCase() {
        return !hasRows
                && count(column -> column.look == Look.LOWER_CASE) == count(column -> column.look != Look.NOTHING);
    }

    private boolean isProvedByFile() {
        boolean isInOneCase = isInOneCase();
        Predicate<Candidate> isUsual =
                column -> column.isNamedAsUsual() || (isInOneCase && column.isLetterAboveOthers());
        int values = count(Candidate::isValue);
        int contrasts = count(Candidate::standsOut);
        int recurrences = count(column -> column.recurs && column.isWord() && !column.isUsualName);
        int words = count(Candidate::isWord);
        int usualNames = count(isUsual);
        boolean hasNamedContrast = count(column -> column.standsOut() && isUsual.test(column)) > 0;
        if (contrasts > 2 * values + (hasNamedContrast ? 0 : recurrences)) {
            return hasNamedContrast || isInOneCase || outweighsLikeness();
        }
        if (recurrences > 0) {
            return false;
        }
        if (values > 0) {
            return 2 * usualNames > words && (contrasts > 0 || values == count(Candidate::isYearAboveOthers));
        }
        int likeNames = count(column -> isUsual.test(column) || column.isWrittenApart());
        boolean mostAre = 2 * likeNames > words && (usualNames > 0 || likeNames > 1);
        return mostAre || (usualNames > 0 && isInOneCase && (2 * usualNames >= words || !hasRows));
    }

    /** A word above numbers may be one odd value, as in {@code ACME,x,B}. So more cells must differ from their columns than are like them. */
    private boolean outweighsLikeness() {
        Predicate<Candidate> differs =
                column -> column.standsOut() || column.isNamedAsUsual() || column.isWrittenApart();
        long different = columns.stream()
                .filter(differs)
                .map(column -> column.text)
                .distinct()
                .count();
        int alike = count(differs.negate().and(Candidate::isWrittenAsBelow));
        return different > alike || (different == alike && count(Candidate::headsManyValues) > 0);
    }

    /** Whether its words are all written alike, as names are. Capitals, and codes above codes, are as usual in a row. */
    private boolean isInOneCase() {
        List<Look> cases = columns.stream()
                .filter(column -> column.isWord() && !(column.isNamedAsUsual() && column.look == Look.UPPER_CASE))
                .map(column -> column.look == Look.CODE && column.isWrittenAsBelow() && !column.isNamedAsUsual()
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
                hasLetters |= seen == Look.LOWER_CASE && value.length() == 1;
            }
        }

        boolean isNamedAsUsual() {
            return isUsualName && !recurs;
        }

        /** A small letter is as usual a name as any word, unless the values are letters too. */
        boolean isLetterAboveOthers() {
            return look == Look.LOWER_CASE && text.length() == 1 && !hasLetters && !recurs;
        }

        /** Whether it is the one word of a long column. */
        boolean headsManyValues() {
            return standsOut() && text.length() > 1 && values == filled && values >= MANY_VALUES;
        }

        boolean namesValues() {
            return standsOut() && values == filled && look != Look.CODE;
        }

        /** Whether it is a value, may stand for one, or has more in common with its column than a letter case. */
        boolean suggestsRow() {
            return (!isWord() && !text.isEmpty())
                    || recurs
                    || text.length() == 1
                    || (standsOut() ? NO_NUMBER.matcher(text).matches() : look == Look.CODE && isWrittenAsBelow());
        }

        boolean isWrittenAsBelow() {
            return isWord() && below.contains(look);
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

        /** Whether no cell below has its letter case. Capitals are common in codes, so they count only above text with digits. */
        boolean isWrittenApart() {
            return filled > 0
                    && !below.contains(look)
                    && switch (look) {
                        case LOWER_CASE, CAPITALIZED -> true;
                        case UPPER_CASE -> !below.contains(Look.CAPITALIZED) && !below.contains(Look.LOWER_CASE);
                        default -> false;
                    };
        }
    }
}
