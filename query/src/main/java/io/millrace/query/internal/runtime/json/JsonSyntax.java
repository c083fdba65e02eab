package io.millrace.query.internal.runtime.json;

import io.millrace.query.internal.runtime.JsonValues;
import io.millrace.row.internal.Text;
import io.millrace.row.internal.TextBuffer;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Checks JSON and copies it without its white space, with no garbage, which a JSON parser can't promise. One thread owns it. */
public final class JsonSyntax {
    public static final String WANTED = "well-formed JSON, nested at most " + JsonValues.MAX_DEPTH + " deep";

    private static final int END = -1;

    private final TextBuffer out = new TextBuffer(true);
    private final Text text = Text.view(false);
    private int at;

    /** The one value that a text holds, valid until the next call; null if it holds anything else. */
    public @Nullable Text compact(Text json) {
        text.slice(json, 0, json.length());
        at = 0;
        out.clear();
        return value(0) && peekToken() == END ? out : null;
    }

    private boolean value(int depth) {
        int first = peekToken();
        if (first == '{' || first == '[') {
            return depth < JsonValues.MAX_DEPTH && members(first, depth + 1);
        }
        int start = at;
        boolean valid = switch (first) {
            case '"' -> string();
            case 't' -> word("true");
            case 'f' -> word("false");
            case 'n' -> word("null");
            default -> number();
        };
        out.put(text, start, at);
        return valid;
    }

    private boolean members(int open, int depth) {
        char close = open == '{' ? '}' : ']';
        token(open);
        if (token(close)) {
            return true;
        }
        do {
            boolean keyed = open == '[' || (peekToken() == '"' && value(depth) && token(':'));
            if (!keyed || !value(depth)) {
                return false;
            }
        } while (token(','));
        return token(close);
    }

    private boolean string() {
        at++;
        while (!take('"')) {
            if (peek() < ' ') {
                return false;
            }
            if (text.byteAt(at++) == '\\' && !escape()) {
                return false;
            }
        }
        return true;
    }

    private boolean escape() {
        if (!take('u')) {
            return "\"\\/bfnrt".indexOf(peek()) >= 0 && take(peek());
        }
        for (int i = 0; i < 4; i++) {
            if (!HexFormat.isHexDigit(peek())) {
                return false;
            }
            at++;
        }
        return true;
    }

    private boolean number() {
        take('-');
        if (!(take('0') || digits()) || (take('.') && !digits())) {
            return false;
        }
        if (!take('e') && !take('E')) {
            return true;
        }
        if (!take('+')) {
            take('-');
        }
        return digits();
    }

    private boolean digits() {
        int start = at;
        while (peek() >= '0' && peek() <= '9') {
            at++;
        }
        return at > start;
    }

    private boolean word(String word) {
        for (int i = 0; i < word.length(); i++) {
            if (!take(word.charAt(i))) {
                return false;
            }
        }
        return true;
    }

    private boolean token(int wanted) {
        boolean found = peekToken() == wanted;
        if (found) {
            at++;
            out.put(wanted);
        }
        return found;
    }

    private int peekToken() {
        while (peek() == ' ' || peek() == '\t' || peek() == '\n' || peek() == '\r') {
            at++;
        }
        return peek();
    }

    private boolean take(int wanted) {
        boolean found = peek() == wanted;
        at += found ? 1 : 0;
        return found;
    }

    private int peek() {
        return at < text.length() ? text.byteAt(at) : END;
    }
}
