package io.millrace.query.internal.runtime;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import io.millrace.row.internal.RowBytes;
import java.io.IOException;
import java.io.StringWriter;
import org.jspecify.annotations.Nullable;

/** Reads and writes whole JSON values with a parser, which checks them. It allocates. */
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

    /** The one value that a text holds, with no white space and with numbers as they are spelt; null if it holds anything else. */
    public static @Nullable String compact(String text) {
        StringWriter json = new StringWriter();
        try (JsonParser parser = FACTORY.createParser(text);
                JsonGenerator generator = FACTORY.createGenerator(json)) {
            do {
                JsonToken token = parser.nextToken();
                if (token == null) {
                    return null;
                }
                if (token.isNumeric()) {
                    generator.writeNumber(parser.getText());
                } else {
                    generator.copyCurrentEvent(parser);
                }
            } while (!generator.getOutputContext().inRoot());
            generator.flush();
            return parser.nextToken() == null ? json.toString() : null;
        } catch (IOException notJson) {
            return null;
        }
    }
}
