package io.millrace.connectors.elasticsearch.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.connectors.http.internal.HttpSettings;
import io.millrace.connectors.http.internal.JsonClient;
import io.millrace.connectors.http.internal.JsonReply;
import io.millrace.engine.UnavailableException;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;

/** The hidden index of positions and marks. Among a user's own documents they would show in searches. One thread at a time owns it. */
final class PositionIndex {
    private static final String DEFAULT_NAME = "millrace-positions";

    private final JsonClient client;
    private final String name;
    private final String path;

    /** For each note that is there, the parameters by which a write fails if someone else has changed it since. */
    private final Map<UUID, String> conditions = new HashMap<>();

    PositionIndex(JsonClient client, HttpSettings settings) {
        this.client = client;
        this.name = IndexAddresses.checkName(settings.positions().orElse(DEFAULT_NAME));
        this.path = "/" + JsonClient.segment(name);
    }

    String name() {
        return name;
    }

    void prepare() throws IOException {
        JsonReply found = client.get(path + "/_doc/any");
        if (!isMissingIndex(found)) {
            return;
        }
        ObjectNode index = JsonClient.object();
        index.putObject("settings")
                .put("hidden", true)
                .put("number_of_shards", 1)
                .put("auto_expand_replicas", "0-1");
        index.putObject("mappings").put("dynamic", false);
        IndexStore.create(client, name, index);
    }

    JsonNode read(UUID id) throws IOException {
        JsonReply reply = client.get(path + "/_doc/" + id);
        conditions.remove(id);
        if (reply.status() != JsonReply.NOT_FOUND) {
            remember(id, client.require(reply, "read the index " + name + ", which keeps the job's position"));
        }
        return reply.body().path("_source");
    }

    void write(UUID id, JsonNode note) throws IOException {
        JsonReply reply = client.send(
                "PUT", path + "/_doc/" + id + "?timeout=30s&" + conditions.getOrDefault(id, "op_type=create"), note);
        if (reply.status() == JsonReply.CONFLICT) {
            throw new UnavailableException(
                    "its position in the index " + name + " has been changed by someone else", null);
        }
        String action = "write to the index " + name + ", which keeps the job's position";
        if (BulkWriter.isOfTheIndex(reply.body())) {
            throw new UnavailableException("can't " + action + ": " + reply.reason(), null);
        }
        remember(id, client.require(reply, action));
    }

    private void remember(UUID id, JsonNode answer) {
        conditions.put(
                id,
                "if_seq_no=" + answer.path("_seq_no").asLong() + "&if_primary_term="
                        + answer.path("_primary_term").asLong());
    }

    static boolean isMissingIndex(JsonReply reply) {
        return reply.body().at("/error/type").asText().equals("index_not_found_exception");
    }
}
