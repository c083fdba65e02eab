package io.millrace.connectors.files.internal.csv;

import io.millrace.connectors.files.internal.TextInput;

/**
 * Finds a cell's value in a line of UTF-8 that ends in a line break, where that value is the one that {@link CsvRecords} would give and lies there as
 * it is. One thread owns it.
 */
final class CellScanner {
    private static final int UNUSUAL = -1;

    private final char delimiter;

    /** By a byte's unsigned value: whether it is ASCII that means nothing special in such a cell. */
    private final boolean[] isPlainWhenBare = new boolean[1 << Byte.SIZE];

    private final boolean[] isPlainWhenQuoted = new boolean[1 << Byte.SIZE];
    private int start;
    private int length;
    private boolean isQuoted;

    CellScanner(char delimiter) {
        this.delimiter = delimiter;
        for (char c = ' '; c < 0x80; c++) {
            isPlainWhenQuoted[c] = c != '"';
            isPlainWhenBare[c] = c != '"' && c != delimiter;
        }
    }

    /** Scans the cell that starts here, and gives its end; -1 for any other than a usual cell of sound text. */
    int scan(byte[] line, int from) {
        isQuoted = line[from] == '"';
        boolean[] isPlain = isQuoted ? isPlainWhenQuoted : isPlainWhenBare;
        start = isQuoted ? from + 1 : from;
        int at = start;
        while (true) {
            while (isPlain[line[at] & 0xFF]) {
                at++;
            }
            if (line[at] >= 0) {
                break;
            }
            at = passCharacter(line, at);
            if (at < 0) {
                return UNUSUAL;
            }
        }
        length = at - start;
        if (isQuoted) {
            return line[at] == '"' && line[start] != FormulaGuard.GUARD && endsAt(line, at + 1) ? at + 1 : UNUSUAL;
        }
        if (length > 0 && (line[start] == ' ' || line[start] == '\\' || line[at - 1] == ' ')) {
            trim(line);
        }
        return endsAt(line, at) ? at : UNUSUAL;
    }

    boolean endsAt(byte[] line, int at) {
        return line[at] == delimiter || TextInput.isLineBreak(line[at]);
    }

    /** Where the value starts. */
    int start() {
        return start;
    }

    /** The value's bytes: 0 for empty quotes, and for NULL. */
    int length() {
        return length;
    }

    boolean isQuoted() {
        return isQuoted;
    }

    private void trim(byte[] line) {
        while (length > 0 && line[start] == ' ') {
            start++;
            length--;
        }
        while (length > 0 && line[start + length - 1] == ' ') {
            length--;
        }
        if (length == 2 && line[start] == '\\' && line[start + 1] == 'N') {
            length = 0;
        }
    }

    /** Gives the end of a well-formed character past ASCII. A no-break space and a byte order mark, which may have to be dropped, are unusual. */
    private static int passCharacter(byte[] line, int from) {
        int count = Integer.numberOfLeadingZeros(~line[from] << 24);
        if (count < 2 || count > 4) {
            return UNUSUAL;
        }
        int codePoint = line[from] & (0x7F >> count);
        for (int at = from + 1; at < from + count; at++) {
            if ((line[at] & 0xC0) != 0x80) {
                return UNUSUAL;
            }
            codePoint = codePoint << 6 | (line[at] & 0x3F);
        }
        boolean isShortest = codePoint >= (count == 2 ? 0x80 : count == 3 ? 0x800 : 0x10000);
        boolean isCharacter =
                count == 4 ? codePoint <= Character.MAX_CODE_POINT : !Character.isSurrogate((char) codePoint);
        return isShortest
                        && isCharacter
                        && codePoint != CsvRecords.NO_BREAK_SPACE
                        && codePoint != TextInput.BYTE_ORDER_MARK
                ? from + count
                : UNUSUAL;
    }
}
