package io.millrace.connectors.http.internal;

import io.millrace.engine.UnavailableException;
import io.millrace.row.BadRowException;
import java.io.IOException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Cuts a write into requests of a size that the server takes, and leaves out of a retry what it has taken. One thread at a time owns it. */
final class DocumentSender {
    private static final int MAX_REQUEST_CHARS = 5 << 20;
    private static final int LEAST_BUSY_CHARS = 8 << 10;

    private final DocumentStore store;
    private final LateRequests late;
    private final boolean repeats;

    /** The documents that the failed attempts of this write have stored. Without them, a server that always sheds some would never get all. */
    private final Set<String> stored = new HashSet<>();

    /** It only falls, since a server's limit stays. */
    private int maxChars = MAX_REQUEST_CHARS;

    /** It falls while the server is busy, which may be for the request's size alone. */
    private int busyChars = MAX_REQUEST_CHARS;

    DocumentSender(DocumentStore store, LateRequests late, boolean repeats) {
        this.store = store;
        this.late = late;
        this.repeats = repeats;
    }

    /** After an {@link UnavailableException}, the next call must have the same documents. */
    void send(Collection<Document> documents) throws IOException {
        List<Document> left = stored.isEmpty()
                ? List.copyOf(documents)
                : documents.stream()
                        .filter(document -> !stored.contains(document.id()))
                        .toList();
        int from = 0;
        try {
            while (from < left.size()) {
                from += sendFirst(left.subList(from, left.size()));
            }
        } catch (UnavailableException e) {
            left.subList(0, from).forEach(document -> stored.add(document.id()));
            throw e;
        } catch (IOException | RuntimeException e) {
            stored.clear();
            throw e;
        }
        stored.clear();
        busyChars = Math.min(MAX_REQUEST_CHARS, busyChars + busyChars / 4);
    }

    /** Makes one request, and says how many documents that has dealt with. */
    private int sendFirst(List<Document> left) throws IOException {
        int count = 1;
        int chars = left.get(0).chars();
        while (count < Math.min(left.size(), store.maxDocuments())
                && chars + left.get(count).chars() <= Math.min(maxChars, busyChars)) {
            chars += left.get(count++).chars();
        }
        try {
            sendAll(left.subList(0, count));
            return count;
        } catch (DocumentStore.TooLargeException e) {
            if (count == 1) {
                throw new BadRowException("it is too large for a request (" + e.getMessage() + ")");
            }
            maxChars = chars / 2;
            return 0;
        } catch (UnavailableException e) {
            busyChars = Math.max(LEAST_BUSY_CHARS, chars / 2);
            throw e;
        }
    }

    private void sendAll(List<Document> documents) throws IOException {
        List<DocumentStore.Rejection> rejections;
        store.client().handOpenRequestsTo(request -> late.watch(request, documents));
        try {
            rejections = store.send(documents, repeats);
        } finally {
            store.client().handOpenRequestsTo(null);
        }
        if (rejections.isEmpty()) {
            return;
        }
        documents.forEach(document -> stored.add(document.id()));
        for (DocumentStore.Rejection rejection : rejections) {
            if (!rejection.mayPass()) {
                throw new BadRowException(rejection.reason());
            }
            stored.remove(rejection.document().id());
        }
        throw new UnavailableException(
                store + " did not take " + rejections.size() + " of " + documents.size() + " rows: "
                        + rejections.get(0).reason(),
                null);
    }
}
