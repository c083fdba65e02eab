package io.millrace.row.internal.convert;

import io.millrace.row.internal.Text;
import org.jspecify.annotations.Nullable;

/**
 * Iterates over the members of one JSON object or array with no garbage, which a JSON parser can't promise. It doesn't
 * validate: malformed text ends the iteration or gives malformed members, but is never read past its end. One thread
 * owns it. A result is valid until the next call, provided that the bytes don't change.
 */
public final class JsonCursor {
    private final Text whole = Text.view(true);
    private final Text key = Text.view(true);
    private final Text value = Text.view(true);
    private final JsonStrings keys = new JsonStrings();
    private boolean inObject;
    private int at;

    public static boolean isArray(Text json) {
        return json.length() >= 2 && json.byteAt(0) == '[';
    }

    public static boolean isObject(Text json) {
        return json.length() >= 2 && json.byteAt(0) == '{';
    }

    /** Positions the cursor before the first member. A scalar has no members. */
    public JsonCursor open(Text json) {
        whole.slice(json, 0, json.length());
        inObject = isObject(whole);
        at = inObject || isArray(whole) ? 1 : whole.length();
        return this;
    }

    /** Moves to the next member, if there is one. */
    public boolean next() {
        if (inObject && !take(key)) {
            return false;
        }
        return take(value);
    }

    /** The member's value, as JSON. */
    public Text value() {
        return value;
    }

    /** The content of the member's key; null if that is no string. */
    public @Nullable Text key() {
        return inObject && key.isJsonString() ? keys.content(key) : null;
    }

    /** The value under an object's first key that is exactly this; null if there is none. */
    public @Nullable Text member(Text json, Text wanted) {
        open(json);
        while (inObject && next()) {
            Text found = key();
            if (found != null && found.sameBytes(wanted)) {
                return value;
            }
        }
        return null;
    }

    /** An array's element, counted from 0 or, if negative, from the end; null if there is none. */
    public @Nullable Text element(Text json, long index) {
        open(json);
        long left = index;
        if (index < 0) {
            while (next()) {
                left++;
            }
            open(whole);
        }
        while (!inObject && left >= 0 && next()) {
            if (left-- == 0) {
                return value;
            }
        }
        return null;
    }

    /** The number of an object's or an array's members. */
    public int count(Text json) {
        open(json);
        int count = 0;
        while (next()) {
            count++;
        }
        return count;
    }

    /** Points a view at the text up to the next separator of this level, and passes that separator. */
    private boolean take(Text part) {
        int start = at;
        int end = whole.length() - 1;
        for (int depth = 0; at < end; at++) {
            int unit = whole.byteAt(at);
            if (unit == '"') {
                passString(end);
            } else if (unit == '{' || unit == '[') {
                depth++;
            } else if (unit == '}' || unit == ']') {
                depth--;
            } else if (depth == 0 && (unit == ',' || unit == ':')) {
                break;
            }
        }
        return start < end && part.slice(whole, start, Math.min(at++, end)).length() > 0;
    }

    private void passString(int end) {
        int next = at + 1;
        while (next < end) {
            int unit = whole.byteAt(next);
            if (unit == '"') {
                break;
            }
            next += unit == '\\' ? 2 : 1;
        }
        at = next;
    }
}
