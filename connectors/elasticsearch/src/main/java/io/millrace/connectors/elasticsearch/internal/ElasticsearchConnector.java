package io.millrace.connectors.elasticsearch.internal;

import io.millrace.connectors.api.ConnectionType;
import io.millrace.connectors.api.ConnectorOption;
import io.millrace.connectors.api.Endpoint;
import io.millrace.connectors.http.internal.DocumentConnector;
import io.millrace.connectors.http.internal.ServerKind;
import io.millrace.engine.Sink;
import java.util.List;
import java.util.Optional;

/** Indexes, at an address or under a named connection. */
public class ElasticsearchConnector extends DocumentConnector {
    private static final int ORDER = 10;
    private static final ConnectorOption<Boolean> MERGE = ConnectorOption.bool(
            "merge", "An index's document keeps the fields that its row lacks. Default: the row replaces it.");

    public ElasticsearchConnector() {
        this(IndexAddresses.ELASTICSEARCH);
    }

    ElasticsearchConnector(ServerKind kind) {
        super(kind);
    }

    @Override
    public int order() {
        return ORDER;
    }

    @Override
    public List<ConnectorOption<?>> sinkOptions() {
        return List.of(ConnectorOption.KEY, MERGE);
    }

    @Override
    public Optional<ConnectionType> connectionType() {
        return Optional.of(new IndexConnections(kind));
    }

    @Override
    public Optional<String> identity(String address) {
        return Optional.of(IndexAddresses.parse(address).identity());
    }

    @Override
    public Sink sink(Endpoint endpoint) {
        return Sink.committingTo(IndexStore.destination(
                IndexAddresses.parse(endpoint.address()).with(endpoint.client()),
                endpoint.get(ConnectorOption.KEY).orElse(List.of()),
                endpoint.get(MERGE).orElse(false)));
    }
}
