package io.millrace.cli.internal.terminal;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * Lays text out in columns, a batch of rows at a time, with control characters escaped. If a later batch needs more room,
 * the heading is shown again. One thread owns it.
 */
public final class TextTable {
    /** A longer value is shown whole, but doesn't widen its column. */
    private static final int MAX_WIDTH = 48;

    private final List<String> heading;
    private final IntPredicate isNumber;
    private final int[] widths;
    private boolean headingFits;

    /** The columns of numbers, which are counted from 0, stand to the right. */
    public TextTable(List<String> heading, IntPredicate isNumber) {
        this.heading = printable(heading);
        this.isNumber = isNumber;
        this.widths = this.heading.stream().mapToInt(TextTable::width).toArray();
    }

    /** The lines of these rows, after the heading if that is due. */
    public String lines(List<List<String>> rows) {
        List<List<String>> shown = rows.stream().map(TextTable::printable).toList();
        for (List<String> cells : shown) {
            for (int i = 0; i < cells.size(); i++) {
                int needed = Math.min(width(cells.get(i)), MAX_WIDTH);
                headingFits &= needed <= widths[i];
                widths[i] = Math.max(widths[i], needed);
            }
        }
        StringBuilder text = new StringBuilder();
        if (!headingFits) {
            append(text, heading);
            append(text, Arrays.stream(widths).mapToObj("-"::repeat).toList());
            headingFits = true;
        }
        shown.forEach(cells -> append(text, cells));
        return text.toString();
    }

    private void append(StringBuilder text, List<String> cells) {
        int count = cells.size();
        while (count > 1 && cells.get(count - 1).isEmpty()) {
            count--;
        }
        for (int i = 0; i < count; i++) {
            String padding = " ".repeat(Math.max(0, widths[i] - width(cells.get(i))));
            boolean last = i == count - 1;
            if (isNumber.test(i)) {
                text.append(padding).append(cells.get(i));
            } else {
                text.append(cells.get(i)).append(last ? "" : padding);
            }
            text.append(last ? "\n" : "  ");
        }
    }

    private static List<String> printable(List<String> cells) {
        return cells.stream().map(Terminal::printable).toList();
    }

    private static int width(String text) {
        return text.codePointCount(0, text.length());
    }
}
