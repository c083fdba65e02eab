package io.millrace.connectors.files.internal.csv;

import io.millrace.connectors.files.internal.cell.CellKeywords;
import io.millrace.connectors.files.internal.cell.FieldReader;
import io.millrace.connectors.files.internal.cell.RecordCells;
import java.util.BitSet;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;

/** What a table's first rows have in each column, so that a row which is unlike them shows. One thread owns it. */
final class UsualRows {
    private static final int ROWS = 100;
    private static final int MAX_TEXT_BYTES = 64;
    private static final Pattern ALL = Pattern.compile(
            "(all|overall|combined|together|everything|everyone|net|balance|result|alle|alles|zusammen|ergebnis|saldo|solde|tous|tout|todos?|tutti|tutto|samen|som|wszystk[oi]e?|все|計|全体|全部|전체)( .*)?",
            Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE);

    private final FieldReader[] readers;
    private final BitSet gaps = new BitSet();
    private final Set<Cell> texts = new HashSet<>();
    private final Set<Cell> styles = new HashSet<>();
    private int rows;

    private record Cell(int column, String text) {}

    UsualRows(FieldReader[] readers) {
        this.readers = readers;
    }

    boolean wantsMore() {
        return rows < ROWS;
    }

    void observe(RecordCells cells) {
        rows++;
        for (int i = 0; i < readers.length; i++) {
            if (isEmpty(cells, i)) {
                gaps.set(i);
            } else if (!readers[i].isNumber() && cells.length(i) <= MAX_TEXT_BYTES) {
                texts.add(new Cell(i, cells.text(i)));
                styles.add(new Cell(i, styleOf(cells.text(i))));
            }
        }
    }

    /** Whether a row leaves a cell empty that these all fill. */
    boolean showsHoleIn(RecordCells cells) {
        for (int i = 0; rows > 0 && i < readers.length; i++) {
            if (!gaps.get(i) && isEmpty(cells, i)) {
                return true;
            }
        }
        return false;
    }

    /** Whether one of these has the same text in that column. */
    boolean has(RecordCells cells, int column) {
        return texts.contains(new Cell(column, cells.text(column)));
    }

    /** Whether the cell is written as one of these is, and is no word for all of them. */
    boolean resembles(RecordCells cells, int column) {
        String text = cells.text(column);
        return styles.contains(new Cell(column, styleOf(text)))
                && !ALL.matcher(text).matches();
    }

    static boolean isEmpty(RecordCells cells, int cell) {
        return cell >= cells.count() || CellKeywords.isNull(cells, cell);
    }

    /** The script and the case of its first character, and whether it has more. */
    private static String styleOf(String text) {
        int initial = text.codePointAt(0);
        return Character.UnicodeScript.of(initial) + " " + Character.getType(initial) + " " + (text.length() > 1);
    }
}
