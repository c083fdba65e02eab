package io.millrace.connectors.files.internal.json;

import io.millrace.connectors.files.internal.ReadSettings;
import io.millrace.connectors.files.internal.TextInput;
import java.io.IOException;

/**
 * Finds where each JSON record starts and ends, so that it is bounded before it is parsed and a broken one spoils no
 * other. A record is a line or, in an array or among indented objects, runs to its closing brace.
 */
public final class JsonRecords {
    private final TextInput input;
    private final ReadSettings settings;
    private final boolean byLine;
    private boolean inArray;
    private boolean inString;
    private boolean escaped;
    private int depth;
    private boolean unfinished;

    JsonRecords(TextInput input, ReadSettings settings, boolean byLine) {
        this.input = input;
        this.settings = settings;
        this.byLine = byLine;
    }

    public static boolean startsAsJson(TextInput input) throws IOException {
        TextInput.Mark start = input.mark();
        int first = skipBlanks(input);
        input.rewind(start);
        return first == '{' || first == '[';
    }

    /** Whether the input starts with neither an array nor an object that goes on over further lines. */
    static boolean isByLine(TextInput input) throws IOException {
        TextInput.Mark start = input.mark();
        int first = skipBlanks(input);
        input.rewind(start);
        boolean indented = first == '{' && spansLines(input);
        input.rewind(start);
        return first != '[' && !indented;
    }

    /** A first line that was merely cut short has the next object below it, at the line's start. */
    private static boolean spansLines(TextInput input) throws IOException {
        boolean found = input.nextLine();
        while (found && input.isBlank()) {
            found = input.nextLine();
        }
        String line = found ? input.text().strip() : "";
        boolean open = line.endsWith("{") || line.endsWith("[") || (line.endsWith(",") && !line.endsWith("},"));
        return open && input.nextLine() && !input.isBlank() && !input.text().startsWith("{");
    }

    /** Makes the next record the input's. */
    boolean next() throws IOException {
        if (byLine) {
            while (input.nextLine()) {
                if (!input.isBlank() || input.isTooLong()) {
                    return true;
                }
            }
            return false;
        }
        while (unfinished) {
            input.startRecord();
            scanValue();
        }
        if (!skipToValue()) {
            if (inArray && !input.isSampling()) {
                throw new IOException(
                        settings.where(input.line())
                                + ": the JSON array has no closing ']', so the file may be cut short: copy or download it again");
            }
            return false;
        }
        scanValue();
        return true;
    }

    private boolean skipToValue() throws IOException {
        while (true) {
            input.startRecord();
            int c = input.peek();
            if (c == (inArray ? ']' : '[')) {
                inArray = !inArray;
            } else if (c < 0 || (c > ' ' && c != ',')) {
                return c >= 0;
            }
            input.read();
        }
    }

    /** Reads to the value's end, or just past the row limit. */
    private void scanValue() throws IOException {
        unfinished = false;
        while (input.length() <= settings.maxRowBytes()) {
            int c = input.read();
            if (c < 0) {
                return;
            }
            if (inString) {
                inString = c != '\n' && (escaped || c != '"');
                escaped = !escaped && c == '\\';
            } else if (c == '"') {
                inString = true;
            } else if (c == '{' || c == '[') {
                depth++;
            } else if ((c == '}' || c == ']') && --depth <= 0) {
                depth = 0;
                return;
            }
            if (depth == 0 && !inString && ",]\r\n".indexOf(input.peek()) >= 0) {
                return;
            }
        }
        unfinished = true;
    }

    private static int skipBlanks(TextInput input) throws IOException {
        int c = input.read();
        while (c >= 0 && c <= ' ') {
            c = input.read();
        }
        return c;
    }
}
