package io.millrace.connectors.weaviate.internal;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.connectors.http.internal.HttpConnections;
import io.millrace.connectors.http.internal.JsonClient;
import java.io.IOException;
import java.util.Collection;

/** Named servers, whose collections are {@code /dev/weaviate/NAME/collections/COLLECTION}. */
final class CollectionConnections extends HttpConnections {
    CollectionConnections() {
        super(CollectionAddresses.WEAVIATE, "collections");
    }

    @Override
    protected String describe(JsonClient client) throws IOException {
        String action = "ask for the version";
        JsonNode version = client.require(client.get("/v1/meta"), action).path("version");
        if (!version.isTextual()) {
            throw client.unexpected(action);
        }
        return "Weaviate " + client.shown(version.asText());
    }

    @Override
    protected Collection<String> items(JsonClient client) throws IOException {
        return client.require(client.get("/v1/schema"), "list the collections")
                .path("classes")
                .valueStream()
                .map(collection -> collection.path("class").asText())
                .toList();
    }
}
