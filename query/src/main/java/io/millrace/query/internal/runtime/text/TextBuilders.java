package io.millrace.query.internal.runtime.text;

import io.millrace.query.internal.runtime.CallSite;
import io.millrace.row.internal.RowBytes;
import io.millrace.row.internal.Text;
import io.millrace.row.internal.TextBuffer;

/** Builds a text from others. It allocates only to grow. */
public final class TextBuilders extends CallSite {
    private static final Text SPACE = Text.of(" ");

    private final TextBuffer out = new TextBuffer(false);
    private final TextBuffer json = new TextBuffer(true);
    private final Text part = Text.view(false);
    private final SubstringFinder finder = new SubstringFinder();

    public TextBuilders(Context context) {
        super(context);
    }

    /** Maps each code point by itself, which no locale changes. */
    public Text inCase(Text text, boolean upper) {
        out.clear();
        for (int at = 0; at < text.length(); at = CodePoints.next(text, at)) {
            int codePoint = CodePoints.at(text, at);
            out.putCodePoint(upper ? Character.toUpperCase(codePoint) : Character.toLowerCase(codePoint));
        }
        return out;
    }

    public Text replace(Text text, Text old, Text replacement) {
        out.clear();
        int from = 0;
        int at = old.length() == 0 ? -1 : finder.find(text, old, 0);
        for (; at >= 0; at = finder.find(text, old, from)) {
            out.put(text, from, at).put(replacement);
            from = at + old.length();
        }
        return out.put(text, from, text.length());
    }

    public Text pad(Text text, long length, Text pad, boolean before) {
        long present = CodePoints.count(text);
        if (length <= present) {
            return text;
        }
        Text padding = pad.length() == 0 ? SPACE : pad;
        long each = CodePoints.count(padding);
        out.clear().put(text, 0, before ? 0 : text.length());
        putTimes(padding, (length - present) / each, length);
        out.put(padding, 0, CodePoints.skip(padding, 0, (length - present) % each));
        return out.put(text, 0, before ? text.length() : 0);
    }

    public Text repeat(Text text, long times) {
        out.clear();
        if (text.length() > 0) {
            putTimes(text, times, times);
        }
        return out;
    }

    public Text reverse(Text text) {
        out.clear();
        for (int to = text.length(); to > 0; to = CodePoints.previous(text, to)) {
            out.put(text, CodePoints.previous(text, to), to);
        }
        return out;
    }

    public Text character(long codePoint) {
        boolean surrogate = codePoint >= Character.MIN_SURROGATE && codePoint <= Character.MAX_SURROGATE;
        if (codePoint < 0 || codePoint > Character.MAX_CODE_POINT || surrogate) {
            throw mismatch("a code point from 0 to " + Character.MAX_CODE_POINT + " that is no surrogate", codePoint);
        }
        out.clear().putCodePoint((int) codePoint);
        return out;
    }

    /** A JSON array of strings. An empty separator splits between code points. */
    public Text split(Text text, Text separator) {
        json.clear().put('[');
        boolean apart = separator.length() == 0;
        int from = 0;
        while (apart ? from < text.length() : from <= text.length()) {
            int found = apart ? CodePoints.next(text, from) : finder.find(text, separator, from);
            int to = found < 0 ? text.length() : found;
            if (json.length() > 1) {
                json.put(',');
            }
            json.putQuoted(part.slice(text, from, to));
            from = to + separator.length();
        }
        return json.put(']');
    }

    private void putTimes(Text text, long times, long asked) {
        if (times > RowBytes.MAX_BYTES / text.length()) {
            throw mismatch("a count that keeps the result within " + RowBytes.MAX_BYTES + " bytes", asked);
        }
        for (long i = 0; i < times; i++) {
            out.put(text);
        }
    }
}
