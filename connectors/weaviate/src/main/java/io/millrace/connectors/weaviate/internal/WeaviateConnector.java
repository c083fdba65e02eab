package io.millrace.connectors.weaviate.internal;

import io.millrace.connectors.api.ConnectionType;
import io.millrace.connectors.api.ConnectorOption;
import io.millrace.connectors.api.Endpoint;
import io.millrace.connectors.http.internal.DocumentConnector;
import io.millrace.engine.Sink;
import java.util.List;
import java.util.Optional;

/** Collections, at an address or under a named connection. */
public final class WeaviateConnector extends DocumentConnector {
    private static final int ORDER = 11;

    private static final ConnectorOption<String> VECTOR = ConnectorOption.text(
                    "vectorField", "The field that holds each object's vector, as a JSON array of numbers.")
            .example("embedding")
            .flag(
                    "--vector-field",
                    "FIELD",
                    "The results' field that is the vector, for an --output of weaviate://...");

    public WeaviateConnector() {
        super(CollectionAddresses.WEAVIATE);
    }

    @Override
    public int order() {
        return ORDER;
    }

    @Override
    public List<ConnectorOption<?>> sinkOptions() {
        return List.of(ConnectorOption.KEY, VECTOR);
    }

    @Override
    public Optional<ConnectionType> connectionType() {
        return Optional.of(new CollectionConnections());
    }

    @Override
    public Optional<String> identity(String address) {
        return Optional.of(CollectionAddresses.parse(address).identity());
    }

    @Override
    public Sink sink(Endpoint endpoint) {
        return Sink.committingTo(CollectionStore.destination(
                CollectionAddresses.parse(endpoint.address()).with(endpoint.client()),
                endpoint.get(ConnectorOption.KEY).orElse(List.of()),
                endpoint.get(VECTOR)));
    }
}
