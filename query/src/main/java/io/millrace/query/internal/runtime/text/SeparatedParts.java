package io.millrace.query.internal.runtime.text;

import io.millrace.query.internal.runtime.CallSite;
import io.millrace.row.internal.Text;
import io.millrace.row.internal.TextBuffer;

/**
 * Joins any number of parts with a separator that is computed once. A draft passes along a chain of calls: the separator's
 * length in digits, the separator, and then each part with the separator before it. It is plain text, so a row may hold it.
 */
public final class SeparatedParts extends CallSite {
    private static final int LENGTH_DIGITS = 8;

    private final TextBuffer own = new TextBuffer(false);
    private final Text joined = Text.view(false);

    public SeparatedParts(Context context) {
        super(context);
    }

    public Text start(Text separator) {
        own.clear().putPadded(separator.length(), LENGTH_DIGITS);
        return own.put(separator);
    }

    /**
     * Appends a part. {@code marked} is empty for NULL, and otherwise has one marker byte first. A draft that another
     * site has built grows in place.
     */
    public Text add(Text draft, Text marked) {
        if (marked.length() == 0) {
            return draft;
        }
        TextBuffer grown =
                draft instanceof TextBuffer built ? built : own.clear().put(draft);
        return grown.put(draft, LENGTH_DIGITS, LENGTH_DIGITS + separatorBytes(draft))
                .put(marked, 1, marked.length());
    }

    public Text finish(Text draft) {
        int start = LENGTH_DIGITS + 2 * separatorBytes(draft);
        return joined.slice(draft, Math.min(start, draft.length()), draft.length());
    }

    private static int separatorBytes(Text draft) {
        return draft.bytes().parseNaturalIntAscii(draft.offset(), LENGTH_DIGITS);
    }
}
