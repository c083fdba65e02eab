package io.millrace.connectors.weaviate.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.connectors.http.internal.Document;
import io.millrace.connectors.http.internal.DocumentStore;
import io.millrace.connectors.http.internal.DocumentStore.Rejection;
import io.millrace.connectors.http.internal.JsonClient;
import io.millrace.connectors.http.internal.JsonReply;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Stores and deletes the objects of one collection. A batch succeeds as a whole though single objects fail. One thread at a time owns it. */
final class ObjectBatches {
    private static final String PATH = "/v1/batch/objects";

    private final JsonClient client;
    private final String collection;
    private final String action;

    ObjectBatches(JsonClient client, String collection) {
        this.client = client;
        this.collection = collection;
        this.action = "write to the collection " + collection;
    }

    /** Each document's JSON is an object's members, but for its class and its id. */
    List<Rejection> send(List<Document> documents) throws IOException {
        List<Document> stored =
                documents.stream().filter(document -> document.json() != null).toList();
        List<Document> deleted =
                documents.stream().filter(document -> document.json() == null).toList();
        List<Rejection> rejections = new ArrayList<>(stored.isEmpty() ? List.of() : store(stored));
        rejections.addAll(deleted.isEmpty() ? List.of() : delete(deleted));
        return rejections;
    }

    private List<Rejection> store(List<Document> documents) throws IOException {
        String body = documents.stream()
                .map(document ->
                        "{\"class\":\"" + collection + "\",\"id\":\"" + document.id() + "\"," + document.json() + "}")
                .collect(Collectors.joining(",", "{\"objects\":[", "]}"));
        JsonNode results =
                require(client.send("POST", PATH, "application/json", body.getBytes(StandardCharsets.UTF_8)));
        if (!results.isArray() || results.size() != documents.size()) {
            throw client.unexpected(action);
        }
        List<Rejection> rejections = new ArrayList<>();
        Boolean isReadOnly = null;
        for (int i = 0; i < documents.size(); i++) {
            JsonNode result = results.path(i).path("result");
            if (result.hasNonNull("errors") || result.path("status").asText().equals("FAILED")) {
                isReadOnly = isReadOnly == null ? isReadOnly() : isReadOnly;
                rejections.add(new Rejection(documents.get(i), isReadOnly, client.reasonOf(result.path("errors"))));
            }
        }
        return rejections;
    }

    /** A delete has no value that could be at fault, so its failure is the server's. */
    private List<Rejection> delete(List<Document> documents) throws IOException {
        ObjectNode request = JsonClient.object().put("output", "minimal");
        ObjectNode where = request.putObject("match")
                .put("class", collection)
                .putObject("where")
                .put("operator", "ContainsAny");
        where.putArray("path").add("id");
        ArrayNode ids = where.putArray("valueTextArray");
        documents.forEach(document -> ids.add(document.id()));
        while (true) {
            JsonNode results = require(client.send("DELETE", PATH, request)).path("results");
            if (!results.isObject()) {
                throw client.unexpected(action);
            }
            if (results.path("failed").asLong() > 0) {
                String reason = client.reasonOf(results.path("objects").path(0).path("errors"));
                return documents.stream()
                        .map(document -> new Rejection(document, true, reason))
                        .toList();
            }
            // One request deletes no more than the server's limit for a query.
            long done = results.path("successful").asLong();
            if (done == 0 || done < results.path("limit").asLong(Long.MAX_VALUE)) {
                return List.of();
            }
        }
    }

    /** An object's error has no code. What tells a full disk from a bad row is that the shards are read-only. */
    private boolean isReadOnly() throws IOException {
        return client.get("/v1/schema/" + collection + "/shards")
                .body()
                .findValuesAsText("status")
                .contains("READONLY");
    }

    private JsonNode require(JsonReply reply) throws IOException {
        if (reply.status() == JsonReply.TOO_LARGE) {
            throw new DocumentStore.TooLargeException(reply);
        }
        return client.require(reply, action);
    }
}
