package io.millrace.connectors.http.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * The rows with no key that may be stored though no position covers them, and the parts of a store that may have them. A repeat takes its own
 * place only in the same part, so after a rollover it has to be left out. One thread at a time owns it.
 */
final class RowsInDoubt {
    // The members of a note.
    private static final String PARTS = "doubtfulParts";
    private static final String UNTIL = "doubtfulUntil";

    private final DocumentStore store;
    private final Set<String> parts = new TreeSet<>();

    /** The number of the last such row. */
    private long until;

    RowsInDoubt(DocumentStore store) {
        this.store = store;
    }

    /** Takes rows up to this number, which are about to be sent, or may have been. */
    void extendTo(long number) {
        until = Math.max(until, number);
    }

    /** Takes a failure or a crash, before which the store was that instance. */
    void onInterruption(String instance) {
        parts.addAll(store.partsSince(instance));
    }

    /** Takes out those of the documents, by their ids, that an earlier part has. */
    void dropStored(Map<String, Document> documents) throws IOException {
        if (!parts.isEmpty()) {
            documents.keySet().removeAll(store.findRolledOver(parts, documents.keySet()));
        }
    }

    void onStored(long number) {
        if (number >= until) {
            parts.clear();
        }
    }

    void resume(JsonNode note) {
        note.path(PARTS).forEach(part -> parts.add(part.asText()));
        extendTo(note.path(UNTIL).asLong());
    }

    void saveIn(ObjectNode note) {
        if (!parts.isEmpty()) {
            parts.forEach(note.put(UNTIL, Long.toString(until)).putArray(PARTS)::add);
        }
    }
}
