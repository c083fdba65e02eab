package io.millrace.connectors.files.internal.csv;

import io.millrace.connectors.files.internal.cell.RecordCells;

/** How much a cell reads like the label of a row of totals. Signs around it, as in {@code **Total**} or {@code Sum:}, don't count. */
enum TotalsLabel {
    NONE,
    /** As {@code Total sales}, and as a company's name may. */
    FIRST_WORD,
    /** As {@code East total}. */
    LAST_WORD,
    /** As {@code Grand total} and {@code Total (2 items)}. */
    WHOLE;

    private static final String[] LABELS = {
        "total",
        "totals",
        "totale",
        "totaal",
        "totalt",
        "subtotal",
        "sub-total",
        "sub total",
        "grand total",
        "sum",
        "summe",
        "gesamt",
        "gesamtsumme"
    };
    private static final String ENDING = " total";
    private static final int SHORTEST = 3;

    static TotalsLabel of(RecordCells cells, int cell) {
        return of(cells.bytes(), cells.start(cell), cells.length(cell));
    }

    /** The text is UTF-8. */
    static TotalsLabel of(byte[] text, int from, int length) {
        int start = from;
        int end = from + length;
        while (start < end && isSign(text[start])) {
            start++;
        }
        while (start < end && isSign(text[end - 1])) {
            end--;
        }
        if (end - start < SHORTEST) {
            return NONE;
        }
        // Every text of every row comes here, and two letters rule nearly all of them out.
        int initial = text[start] | ' ';
        int second = text[start + 1] | ' ';
        if (initial == 'g' || (initial == 't' ? second == 'o' : initial == 's' && second == 'u')) {
            for (String label : LABELS) {
                int after = start + label.length();
                if (after <= end
                        && hasAt(text, start, label)
                        && (after == end || text[after] == ' ' || text[after] == ':')) {
                    return after == end || text[after + 1] == '(' ? WHOLE : FIRST_WORD;
                }
            }
        }
        int last = end - ENDING.length();
        return last > start && text[last] == ' ' && hasAt(text, last, ENDING) ? LAST_WORD : NONE;
    }

    /** ASCII other than letters and digits. */
    private static boolean isSign(byte c) {
        return (char) ((c | ' ') - 'a') > 'z' - 'a' && (char) (c - '0') > 9 && c >= 0;
    }

    private static boolean hasAt(byte[] text, int start, String lowerCase) {
        for (int i = 0; i < lowerCase.length(); i++) {
            if ((text[start + i] | ' ') != lowerCase.charAt(i)) {
                return false;
            }
        }
        return true;
    }
}
