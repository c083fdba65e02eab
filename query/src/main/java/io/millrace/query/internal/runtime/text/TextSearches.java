package io.millrace.query.internal.runtime.text;

import io.millrace.query.internal.runtime.CallSite;
import io.millrace.row.internal.Text;

/** Looks for one text in another. */
public final class TextSearches extends CallSite {
    private final SubstringFinder finder = new SubstringFinder();

    public TextSearches(Context context) {
        super(context);
    }

    public boolean contains(Text text, Text part) {
        return finder.find(text, part, 0) >= 0;
    }

    /** The part's first position in code points from 0, or -1. */
    public long indexOf(Text text, Text part) {
        int found = finder.find(text, part, 0);
        return found < 0 ? -1 : CodePoints.countBefore(text, found);
    }

    public boolean startsWith(Text text, Text part) {
        return part.length() <= text.length() && SubstringFinder.standsAt(text, part, 0);
    }

    public boolean endsWith(Text text, Text part) {
        return part.length() <= text.length() && SubstringFinder.standsAt(text, part, text.length() - part.length());
    }
}
