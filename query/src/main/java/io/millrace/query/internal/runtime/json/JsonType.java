package io.millrace.query.internal.runtime.json;

import io.millrace.row.internal.Text;

/** The kinds of JSON value. */
public enum JsonType {
    OBJECT,
    ARRAY,
    STRING,
    NUMBER,
    BOOLEAN,
    NULL;

    /** The type of a JSON value, judged by its first byte. */
    public static JsonType of(Text json) {
        return switch (json.length() == 0 ? 'n' : json.byteAt(0)) {
            case '{' -> OBJECT;
            case '[' -> ARRAY;
            case '"' -> STRING;
            case 't', 'f' -> BOOLEAN;
            case 'n' -> NULL;
            default -> NUMBER;
        };
    }

    boolean hasMembers() {
        return this == OBJECT || this == ARRAY;
    }
}
