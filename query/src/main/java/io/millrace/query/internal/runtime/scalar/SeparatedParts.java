package io.millrace.query.internal.runtime.scalar;

import io.millrace.query.internal.runtime.Site;
import io.millrace.row.internal.Text;
import io.millrace.row.internal.TextBuffer;

/**
 * Joins any number of parts with a separator that is computed once. A draft passes along a chain of calls: the separator's
 * length, the separator, and then each part with the separator before it.
 */
public final class SeparatedParts extends Site {
    /** Stands for a NULL part, by its identity. */
    public static final Text ABSENT = Text.of("");

    private final TextBuffer draft = new TextBuffer(false);
    private final Text joined = Text.view(false);

    public SeparatedParts(Context context) {
        super(context);
    }

    public Text start(Text separator) {
        draft.clear().put("\0\0\0\0").put(separator).bytes().putInt(0, separator.length());
        return draft;
    }

    @SuppressWarnings("ReferenceEquality")
    public static Text add(Text draft, Text part) {
        return part == ABSENT
                ? draft
                : ((TextBuffer) draft)
                        .put(draft, Integer.BYTES, Integer.BYTES + separatorBytes(draft))
                        .put(part);
    }

    public Text finish(Text whole) {
        int start = Integer.BYTES + 2 * separatorBytes(whole);
        return joined.slice(whole, Math.min(start, whole.length()), whole.length());
    }

    private static int separatorBytes(Text draft) {
        return draft.bytes().getInt(0);
    }
}
