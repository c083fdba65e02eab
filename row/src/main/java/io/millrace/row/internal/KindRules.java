package io.millrace.row.internal;

import io.millrace.row.FieldType;

/** Which kinds of field can stand in for each other. */
public final class KindRules {
    private KindRules() {}

    public static boolean areNumbers(FieldType.Kind one, FieldType.Kind other) {
        return isNumber(one) && isNumber(other);
    }

    private static boolean isNumber(FieldType.Kind kind) {
        return kind == FieldType.Kind.BIGINT || kind == FieldType.Kind.DOUBLE || kind == FieldType.Kind.DECIMAL;
    }
}
