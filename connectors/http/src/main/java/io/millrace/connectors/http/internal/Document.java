package io.millrace.connectors.http.internal;

import org.jspecify.annotations.Nullable;

/**
 * What one row does to a server's document. Immutable.
 *
 * @param id as the server takes it
 * @param json null to delete the document
 */
public record Document(String id, @Nullable String json) {
    /** Covers what a request says around each document. */
    private static final int ENVELOPE_CHARS = 80;

    /** About what it adds to a request. */
    public int chars() {
        return ENVELOPE_CHARS + id.length() + (json == null ? 0 : json.length());
    }
}
