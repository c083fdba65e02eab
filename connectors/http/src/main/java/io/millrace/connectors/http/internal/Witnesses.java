package io.millrace.connectors.http.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;

/**
 * The last few documents that were stored where a store {@linkplain DocumentStore#lacksIdentity lacks an identity}. One that has none of them is
 * taken for another. One thread at a time owns it.
 */
final class Witnesses {
    /** Several, so that another program may delete some. */
    private static final int MAX_IDS = 16;

    private static final String MEMBER = "witnesses";

    private final DocumentStore store;

    /** The latest first. */
    private final Deque<String> ids = new ArrayDeque<>();

    Witnesses(DocumentStore store) {
        this.store = store;
    }

    boolean areGone() throws IOException {
        for (String id : ids) {
            if (store.has(id)) {
                return false;
            }
        }
        return !ids.isEmpty();
    }

    /** Forgets those that these documents, by their ids, are about to delete. It says whether that has taken the last. */
    boolean dropDeleted(Map<String, Document> documents) {
        return ids.removeIf(id -> documents.get(id) != null && documents.get(id).json() == null) && ids.isEmpty();
    }

    void onStored(Collection<Document> documents) {
        for (Document document : store.lacksIdentity() ? documents : List.<Document>of()) {
            if (document.json() != null) {
                ids.remove(document.id());
                ids.addFirst(document.id());
                if (ids.size() > MAX_IDS) {
                    ids.removeLast();
                }
            }
        }
    }

    /** Takes those of an earlier run's note, unless they are gone. It says whether the note is of this store. */
    boolean resume(JsonNode note) throws IOException {
        note.path(MEMBER).forEach(id -> ids.add(id.asText()));
        boolean isOther = areGone();
        if (isOther) {
            ids.clear();
        }
        return !isOther;
    }

    void saveIn(ObjectNode note) {
        if (!ids.isEmpty()) {
            ids.forEach(note.putArray(MEMBER)::add);
        }
    }
}
