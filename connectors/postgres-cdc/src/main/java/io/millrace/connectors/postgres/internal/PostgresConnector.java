package io.millrace.connectors.postgres.internal;

import io.millrace.connectors.api.BorrowedConnections;
import io.millrace.connectors.api.ConnectorFactory;
import io.millrace.connectors.api.Endpoint;
import io.millrace.connectors.api.SourceRequest;
import io.millrace.connectors.postgres.internal.capture.CaptureSource;
import io.millrace.connectors.postgres.internal.capture.ReplicationSlot;
import io.millrace.connectors.postgres.internal.table.CaptureAddress;
import io.millrace.connectors.postgres.internal.table.CapturedFields;
import io.millrace.engine.Changes;
import io.millrace.engine.Source;
import io.millrace.row.Schema;
import io.millrace.row.diagnostic.Diagnostic;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** PostgreSQL's tables and their changes, at an address or through a database's named connection. */
public final class PostgresConnector implements ConnectorFactory {

    @Override
    public String scheme() {
        return CaptureAddress.SCHEME;
    }

    @Override
    public String noun() {
        return "captured table";
    }

    @Override
    public String addressForm() {
        return CaptureAddress.FORM;
    }

    @Override
    public Set<Ability> abilities() {
        return Set.of(Ability.STREAM, Ability.TABLE, Ability.LIVE);
    }

    @Override
    public int order() {
        return 3;
    }

    @Override
    public Optional<BorrowedConnections> borrowedConnections() {
        return Optional.of(new DatabaseTables());
    }

    @Override
    public Optional<String> identity(String address) {
        return Optional.of(CaptureAddress.parse(address).identity());
    }

    @Override
    public boolean isEndless(Endpoint endpoint) {
        return !CaptureAddress.parse(endpoint.address()).stopsAtEnd();
    }

    @Override
    public Source source(Endpoint endpoint, SourceRequest request) throws IOException {
        CaptureAddress address = CaptureAddress.parse(endpoint.address());
        CapturedFields.Wanted wanted = new CapturedFields.Wanted(
                request.name(),
                request.declared().map(Schema::fields).orElse(List.of()),
                request.recorded()
                        .flatMap(Changes::of)
                        .map(changes -> changes.table().fields())
                        .orElse(List.of()),
                request.fields(),
                request::reads,
                warning -> request.warnings().accept(Diagnostic.of(Diagnostic.Code.INVALID, warning)));
        return CaptureSource.of(address, address.database(endpoint.client()), wanted, request.stopsAtEnd());
    }

    @Override
    public List<String> release(Endpoint endpoint, Set<String> readers) throws IOException {
        CaptureAddress address = CaptureAddress.parse(endpoint.address());
        return ReplicationSlot.release(address, address.database(endpoint.client()), readers);
    }
}
