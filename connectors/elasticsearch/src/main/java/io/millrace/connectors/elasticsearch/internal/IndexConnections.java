package io.millrace.connectors.elasticsearch.internal;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.connectors.http.internal.HttpConnections;
import io.millrace.connectors.http.internal.JsonClient;
import io.millrace.connectors.http.internal.JsonReply;
import io.millrace.connectors.http.internal.ServerKind;
import java.io.IOException;
import java.util.Collection;

/** Named servers, whose indexes are {@code /dev/SCHEME/NAME/indexes/INDEX}. */
final class IndexConnections extends HttpConnections {
    IndexConnections(ServerKind kind) {
        super(kind, "indexes");
    }

    @Override
    protected String describe(JsonClient client) throws IOException {
        String action = "ask for the version";
        JsonReply reply = client.get("/");
        if (reply.status() == JsonReply.FORBIDDEN
                && reply.body().at("/error/type").asText().equals("security_exception")) {
            // A login that may only write to its indexes is a sound one.
            return "The server takes the login, which may not " + action;
        }
        JsonNode version = client.require(reply, action).path("version");
        if (!version.has("number")) {
            throw client.unexpected(action);
        }
        return (version.path("distribution").asText().equals("opensearch") ? "OpenSearch " : "Elasticsearch ")
                + client.shown(version.path("number").asText());
    }

    /** With the aliases and the data streams. */
    @Override
    protected Collection<String> items(JsonClient client) throws IOException {
        return client.require(client.get("/_resolve/index/*"), "list the indexes").findValuesAsText("name").stream()
                .filter(name -> !name.startsWith("."))
                .toList();
    }
}
