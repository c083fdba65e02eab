package io.millrace.connectors.elasticsearch.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.connectors.files.internal.text.JsonText;
import io.millrace.connectors.http.internal.Document;
import io.millrace.connectors.http.internal.DocumentStore;
import io.millrace.connectors.http.internal.DocumentStore.Rejection;
import io.millrace.connectors.http.internal.DocumentValues;
import io.millrace.connectors.http.internal.JsonClient;
import io.millrace.connectors.http.internal.JsonReply;
import io.millrace.engine.UnavailableException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Sends bulk requests, and reads each item's outcome. One thread at a time owns it.
 *
 * <p>All items of a request have one external version, so a request that was given up on can't undo a later one. That version is the time in
 * microseconds. An output's id would not do, since it starts again with each journal, and the server would ignore a new run's rows as old.
 */
final class BulkWriter {
    /** The server gives up on a missing shard before the client gives up on the server. */
    private static final String QUERY = "/_bulk?timeout=30s&filter_path=items.*.status,items.*.error";

    /** A version that is further ahead is no clock's. */
    private static final long MAX_SKEW_US = TimeUnit.DAYS.toMicros(1);

    /** The errors of an index that are no row's, though their status is one of a bad request. */
    private static final Set<String> OF_THE_INDEX =
            Set.of("index_closed_exception", "cluster_block_exception", "index_not_found_exception");

    private final JsonClient client;
    private final String path;
    private final String target;
    private long version;

    BulkWriter(JsonClient client, String path, String target) {
        this.client = client;
        this.path = path;
        this.target = target;
    }

    /** A data stream only takes new documents, with no version. */
    List<Rejection> send(List<Document> documents, boolean isDataStream) throws IOException {
        List<Document> conflicts = new ArrayList<>();
        List<Rejection> rejections = post(documents, bodyOf(documents, isDataStream), conflicts);
        // In a data stream a conflict is a repeat, since no other run has these ids.
        if (!isDataStream && !conflicts.isEmpty()) {
            rejections.addAll(overtake(conflicts));
        }
        return rejections;
    }

    /** Sets the fields of these names in the rows' documents. */
    List<Rejection> merge(List<Document> documents, boolean isRepeat, Set<String> names) throws IOException {
        BulkMerge merge = BulkMerge.of(
                documents,
                client,
                path,
                target,
                source -> !isRepeat || source.properties().stream().allMatch(field -> names.contains(field.getKey())));
        if (merge.documents().isEmpty()) {
            return List.of();
        }
        List<Document> conflicts = new ArrayList<>();
        List<Rejection> rejections = post(merge.documents(), merge.body().getBytes(StandardCharsets.UTF_8), conflicts);
        conflicts.forEach(document -> rejections.add(new Rejection(
                document,
                true,
                "the document " + DocumentValues.shown(document.id()) + " was changed as the row was merged into it")));
        return rejections;
    }

    /** Gives the items' errors, but for their conflicts, which it adds to that list. */
    private List<Rejection> post(List<Document> documents, byte[] body, List<Document> conflicts) throws IOException {
        String action = "write to " + target;
        JsonReply reply = client.send("POST", path + QUERY, "application/x-ndjson", body);
        if (reply.status() == JsonReply.TOO_LARGE) {
            throw new DocumentStore.TooLargeException(reply);
        }
        if (isOfTheIndex(reply.body())) {
            throw new UnavailableException("can't " + action + ": " + reply.reason(), null);
        }
        JsonNode items = client.require(reply, action).path("items");
        if (items.size() != documents.size()) {
            throw client.unexpected(action);
        }
        List<Rejection> rejections = new ArrayList<>();

        for (int i = 0; i < documents.size(); i++) {
            JsonNode item = items.path(i).iterator().next();
            if (!item.has("error")) {
                continue;
            }
            if (item.path("status").asInt() != JsonReply.CONFLICT) {
                rejections.add(rejectionOf(documents.get(i), item));
            } else {
                conflicts.add(documents.get(i));
            }
        }
        return rejections;
    }

    static boolean isOfTheIndex(JsonNode failure) {
        return OF_THE_INDEX.contains(failure.at("/error/type").asText());
    }

    private byte[] bodyOf(List<Document> documents, boolean isDataStream) {
        version = Math.max(version + 1, nowUs());
        String afterId = (isDataStream ? "" : ",\"version\":" + version + ",\"version_type\":\"external\"") + "}}\n";
        String store = isDataStream ? "{\"create\":{\"_id\":" : "{\"index\":{\"_id\":";
        StringBuilder body =
                new StringBuilder(documents.stream().mapToInt(Document::chars).sum());
        for (Document document : documents) {
            String json = document.json();
            JsonText.appendString(document.id(), body.append(json == null ? "{\"delete\":{\"_id\":" : store));
            body.append(afterId);
            if (json != null) {
                body.append(json).append('\n');
            }
        }
        return body.toString().getBytes(StandardCharsets.UTF_8);
    }

    private Rejection rejectionOf(Document document, JsonNode item) throws IOException {
        int status = item.path("status").asInt();
        String reason = client.reasonOf(item.path("error"));
        if (JsonReply.mayPass(status) || isOfTheIndex(item)) {
            return new Rejection(document, true, "status " + status + ", " + reason);
        }
        if (status == JsonReply.UNAUTHORIZED || status == JsonReply.FORBIDDEN) {
            throw new IOException("can't write to " + target + ": " + reason + ". Check what the login may do");
        }
        return new Rejection(document, false, reason);
    }

    /** These documents have a later version than any that was sent from here. The next attempt goes above it, so that the last write wins. */
    private List<Rejection> overtake(List<Document> documents) throws IOException {
        ObjectNode request = JsonClient.object();
        ArrayNode ids = request.putArray("ids");
        documents.forEach(document -> ids.add(document.id()));
        // A deleted document shows no version, and nor does any to a login that may not read. Time alone overtakes
        // those.
        JsonNode found = client.send("POST", path + "/_mget?_source=false", request)
                .body()
                .path("docs");
        List<Rejection> rejections = new ArrayList<>();
        for (int i = 0; i < documents.size(); i++) {
            long theirs = found.path(i).path("_version").asLong();
            boolean isAClocks = theirs <= nowUs() + MAX_SKEW_US;
            version = isAClocks ? Math.max(version, theirs) : version;
            rejections.add(
                    new Rejection(
                            documents.get(i),
                            isAClocks,
                            "the document "
                                    + DocumentValues.shown(documents.get(i).id())
                                    + (isAClocks
                                            ? " has a later version, from another writer or from a clock that was ahead, and will be written over"
                                            : " has the version " + theirs
                                                    + ", which another program has given it: write to another index, or delete that document")));
        }
        return rejections;
    }

    private static long nowUs() {
        return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    }
}
