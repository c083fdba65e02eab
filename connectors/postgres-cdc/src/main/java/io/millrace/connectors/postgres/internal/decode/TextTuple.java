package io.millrace.connectors.postgres.internal.decode;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** The values of one row as the server prints them, in UTF-8. It points into the message that it was read from. One thread owns it. */
public final class TextTuple {

    static final int NULL = -1;

    /** A large value that an update left as it was, and that the WAL therefore lacks. */
    static final int UNCHANGED = -2;

    /** PostgreSQL's limit. */
    private static final int MAX_COLUMNS = 1664;

    final int[] starts = new int[MAX_COLUMNS];

    /** Each is a length, {@link #NULL} or {@link #UNCHANGED}. */
    final int[] lengths = new int[MAX_COLUMNS];

    byte[] bytes = new byte[0];

    /** Takes a line of COPY's text format, whose escapes it undoes in place. */
    public void readLine(byte[] line) {
        bytes = line;
        int column = 0;
        int start = 0;
        int to = 0;
        boolean isNull = false;
        for (int from = 0; from < line.length; from++) {
            byte next = line[from];
            if (next == '\t' || next == '\n') {
                starts[column] = start;
                lengths[column++] = isNull ? NULL : to - start;
                start = to;
                isNull = false;
            } else if (next == '\\') {
                isNull = line[++from] == 'N';
                line[to++] = unescaped(line[from]);
            } else {
                line[to++] = next;
            }
        }
    }

    /** Takes the TupleData at a pgoutput message's position, and moves past it. */
    public void readMessage(ByteBuffer message) {
        bytes = message.array();
        int columns = message.getShort();
        for (int column = 0; column < columns; column++) {
            byte kind = message.get();
            if (kind == 't') {
                lengths[column] = message.getInt();
                starts[column] = message.arrayOffset() + message.position();
                message.position(message.position() + lengths[column]);
            } else {
                lengths[column] = kind == 'u' ? UNCHANGED : NULL;
            }
        }
    }

    String text(int column) {
        return lengths[column] < 0 ? "" : new String(bytes, starts[column], lengths[column], StandardCharsets.UTF_8);
    }

    /** COPY writes no octal or hexadecimal escapes. */
    private static byte unescaped(byte letter) {
        return switch (letter) {
            case 'b' -> '\b';
            case 'f' -> '\f';
            case 'n' -> '\n';
            case 'r' -> '\r';
            case 't' -> '\t';
            case 'v' -> '\u000b';
            default -> letter;
        };
    }
}
