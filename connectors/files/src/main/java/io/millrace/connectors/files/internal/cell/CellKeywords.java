package io.millrace.connectors.files.internal.cell;

/** Words that stand for a value where a column is not text. Letter case does not matter. */
public final class CellKeywords {
    private static final String[] NULLS = {"", "null", "na", "n/a", "#n/a", "none", "nil", "-", "\\n", "nat", "<na>"};
    private static final String[] INFINITIES = {"inf", "+inf", "infinity", "+infinity"};
    private static final String[] NEGATIVE_INFINITIES = {"-inf", "-infinity"};

    private CellKeywords() {}

    public static boolean isNull(RecordCells cells, int cell) {
        return isAny(cells, cell, NULLS);
    }

    public static boolean isBoolean(RecordCells cells, int cell) {
        return cells.isWord(cell, "true") || cells.isWord(cell, "false");
    }

    /** NaN or an infinity if the value is one, and otherwise 0. */
    public static double nonFinite(RecordCells cells, int cell) {
        if (cells.isWord(cell, "nan") || cells.isWord(cell, "-nan")) {
            return Double.NaN;
        }
        if (isAny(cells, cell, INFINITIES)) {
            return Double.POSITIVE_INFINITY;
        }
        return isAny(cells, cell, NEGATIVE_INFINITIES) ? Double.NEGATIVE_INFINITY : 0;
    }

    public static boolean isAny(RecordCells cells, int cell, String[] words) {
        for (String word : words) {
            if (cells.isWord(cell, word)) {
                return true;
            }
        }
        return false;
    }
}
