package io.millrace.query.internal.runtime.text;

import io.millrace.query.internal.runtime.CallSite;
import io.millrace.query.internal.runtime.scalar.BadArgumentException;
import io.millrace.row.internal.Text;

/** Matches LIKE patterns in place. A mismatch goes back only to the last {@code %}, so at worst it takes text times pattern steps. */
public final class Like extends CallSite {
    public static final String COMPLETE = "a pattern that does not end with its escape character";

    private static final int NONE = -1;

    public Like(Context context) {
        super(context);
    }

    /** The escape's code point, or -1 for an empty one. Throws {@link BadArgumentException} for several characters. */
    public static int escapeOf(Text escape) {
        if (CodePoints.count(escape) > 1) {
            throw new BadArgumentException("an escape of one character");
        }
        return escape.length() == 0 ? NONE : CodePoints.at(escape, 0);
    }

    public static boolean isComplete(Text pattern, int escape) {
        boolean escaped = false;
        for (int at = 0; at < pattern.length(); at = CodePoints.next(pattern, at)) {
            escaped = !escaped && CodePoints.at(pattern, at) == escape;
        }
        return !escaped;
    }

    public boolean matches(Text text, Text pattern, boolean anyCase) {
        return match(text, pattern, NONE, anyCase);
    }

    public boolean matches(Text text, Text pattern, Text escape, boolean anyCase) {
        try {
            int codePoint = escapeOf(escape);
            if (!isComplete(pattern, codePoint)) {
                throw mismatch(COMPLETE, pattern);
            }
            return match(text, pattern, codePoint, anyCase);
        } catch (BadArgumentException invalid) {
            throw mismatch(invalid.wanted(), escape);
        }
    }

    private static boolean match(Text text, Text pattern, int escape, boolean anyCase) {
        int at = 0;
        int step = 0;
        int retryAt = 0;
        int retryStep = NONE;
        while (at < text.length() || step < pattern.length()) {
            int wanted = step < pattern.length() ? CodePoints.at(pattern, step) : NONE;
            boolean escaped = wanted != NONE && wanted == escape;
            step = CodePoints.next(pattern, step);
            if (escaped) {
                wanted = CodePoints.at(pattern, step);
                step = CodePoints.next(pattern, step);
            }
            if (wanted == '%' && !escaped) {
                if (step == pattern.length()) {
                    return true;
                }
                retryAt = at;
                retryStep = step;
            } else if (at == text.length()) {
                return false;
            } else if ((wanted == '_' && !escaped) || same(wanted, CodePoints.at(text, at), anyCase)) {
                at = CodePoints.next(text, at);
            } else if (retryStep == NONE) {
                return false;
            } else {
                retryAt = CodePoints.next(text, retryAt);
                at = retryAt;
                step = retryStep;
            }
        }
        return true;
    }

    private static boolean same(int wanted, int found, boolean anyCase) {
        return wanted == found || (anyCase && wanted != NONE && folded(wanted) == folded(found));
    }

    /** Upper case and then lower, so that the two lower-case sigmas match. */
    private static int folded(int codePoint) {
        return Character.toLowerCase(Character.toUpperCase(codePoint));
    }
}
