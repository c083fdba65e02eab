package io.millrace.connectors.files.internal.csv;

/** The apostrophe that keeps a spreadsheet from running text as a formula. Reading takes off what writing put on. */
final class FormulaGuard {
    static final char GUARD = '\'';

    private static final String STARTS = "=+-@\t\r\n";

    private FormulaGuard() {}

    /** Whether the text starts a formula, after any apostrophes and spaces. */
    static boolean startsOne(CharSequence text) {
        int at = 0;
        while (at < text.length() && (text.charAt(at) == GUARD || text.charAt(at) == ' ')) {
            at++;
        }
        return at < text.length() && STARTS.indexOf(text.charAt(at)) >= 0;
    }
}
