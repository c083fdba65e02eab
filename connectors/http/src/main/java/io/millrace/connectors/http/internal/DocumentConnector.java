package io.millrace.connectors.http.internal;

import io.millrace.connectors.api.ConnectorFactory;
import java.util.Set;

/** The factory of a sink to one product's servers. */
public abstract class DocumentConnector implements ConnectorFactory {
    protected final ServerKind kind;

    protected DocumentConnector(ServerKind kind) {
        this.kind = kind;
    }

    @Override
    public final String scheme() {
        return kind.scheme();
    }

    @Override
    public final String noun() {
        return kind.item();
    }

    @Override
    public final String addressForm() {
        return kind.addressForm();
    }

    @Override
    public final Set<Ability> abilities() {
        return Set.of(Ability.SINK);
    }
}
