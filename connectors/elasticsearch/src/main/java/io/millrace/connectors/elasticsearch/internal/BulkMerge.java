package io.millrace.connectors.elasticsearch.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.connectors.http.internal.Document;
import io.millrace.connectors.http.internal.JsonClient;
import io.millrace.engine.UnavailableException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * A bulk request that sets rows' fields in their documents and keeps the others. Each item holds only if its document is still as it was read, so
 * another writer's field is safe. The server's own partial update has no such check with an upsert, and rounds decimals.
 *
 * @param documents those that have an item
 */
record BulkMerge(List<Document> documents, String body) {
    /** @param mayDelete by a document's source. A delete that is repeated must spare what another writer has stored since. */
    static BulkMerge of(
            List<Document> documents, JsonClient client, String path, String target, Predicate<JsonNode> mayDelete)
            throws IOException {
        ObjectNode request = JsonClient.object();
        ArrayNode ids = request.putArray("ids");
        documents.forEach(document -> ids.add(document.id()));
        String action = "read the documents to merge into from " + target;
        JsonNode found = client.require(client.send("POST", path + "/_mget", request), action)
                .path("docs");
        if (found.size() != documents.size()) {
            throw client.unexpected(action);
        }
        StringBuilder body = new StringBuilder();
        List<Document> items = new ArrayList<>();
        for (int i = 0; i < documents.size(); i++) {
            JsonNode stored = found.path(i);
            if (stored.has("error")) {
                throw new UnavailableException("can't " + action + ": " + client.reasonOf(stored.path("error")), null);
            }
            if (stored.path("found").asBoolean() && !stored.has("_source")) {
                throw new IOException("can't " + action + ", since it keeps no _source: write to an index that does");
            }
            // The delete of a missing document could have no condition, and if it came late would remove a later one.
            if (documents.get(i).json() != null || (stored.has("_source") && mayDelete.test(stored.path("_source")))) {
                append(documents.get(i), stored, body);
                items.add(documents.get(i));
            }
        }
        return new BulkMerge(items, body.toString());
    }

    private static void append(Document document, JsonNode stored, StringBuilder body) throws IOException {
        ObjectNode item = JsonClient.object().put("_id", document.id());
        String json = document.json();
        String verb = json == null ? "delete" : "create";
        if (stored.path("_source") instanceof ObjectNode source) {
            item.set("if_seq_no", stored.path("_seq_no"));
            item.set("if_primary_term", stored.path("_primary_term"));
            if (json != null) {
                verb = "index";
                json = source.setAll((ObjectNode) JsonClient.parse(json)).toString();
            }
        }
        body.append(JsonClient.object().set(verb, item).toString()).append('\n');
        if (json != null) {
            body.append(json).append('\n');
        }
    }
}
