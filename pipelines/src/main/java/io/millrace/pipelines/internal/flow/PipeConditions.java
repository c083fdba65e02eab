package io.millrace.pipelines.internal.flow;

import io.millrace.pipelines.internal.document.SourcedText;

/** The tests that pipes have and that take longer to write in SQL. */
public final class PipeConditions {
    private PipeConditions() {}

    /** Whether one value's text stands in another's, in any letter case. It is NULL for a NULL, like a comparison. */
    public static SourcedText contains(SourcedText value, SourcedText part) {
        if (part.value().matches("'[^'%_\\\\]*+'")) {
            return value.compose("CAST(", value, " AS STRING) ILIKE '%", part.slice(1, part.length() - 1), "%'");
        }
        return value.compose(
                "(",
                value,
                " IS NOT NULL OR NULL) AND contains(lower(CAST(",
                value,
                " AS STRING)), lower(CAST(",
                part,
                " AS STRING)))");
    }
}
