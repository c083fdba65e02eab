package io.millrace.query.internal.mask;

import java.util.List;

/** Puts a text in the place of a query's code points from {@code start} up to {@code end}. */
public record TextEdit(int start, int end, String text) {
    /** The edits are in order, and none overlaps another. */
    public static String applyAll(List<TextEdit> edits, String sql) {
        int[] codePoints = sql.codePoints().toArray();
        StringBuilder edited = new StringBuilder();
        int at = 0;
        for (TextEdit edit : edits) {
            edited.append(new String(codePoints, at, edit.start - at)).append(edit.text);
            at = edit.end;
        }
        return edited.append(new String(codePoints, at, codePoints.length - at)).toString();
    }
}
