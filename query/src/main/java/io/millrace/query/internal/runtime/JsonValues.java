package io.millrace.query.internal.runtime;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import io.millrace.row.internal.RowBytes;

/** The parser and the limit for JSON that is read whole. */
public final class JsonValues {
    public static final int MAX_DEPTH = 500;

    public static final JsonFactory FACTORY = JsonFactory.builder()
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MAX_DEPTH)
                    .maxStringLength(RowBytes.MAX_BYTES)
                    .build())
            .build();

    private JsonValues() {}
}
