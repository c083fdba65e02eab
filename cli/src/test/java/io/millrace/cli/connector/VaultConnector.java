package io.millrace.cli.connector;

import io.millrace.connectors.api.CommandFlag;
import io.millrace.connectors.api.ConnectionType;
import io.millrace.connectors.api.ConnectorFactory;
import io.millrace.connectors.api.ConnectorOption;
import io.millrace.connectors.api.Endpoint;
import io.millrace.engine.ClientSettings;
import io.millrace.engine.Sink;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A second connector that takes a {@code connection}, as a database does. System properties give it the names that a test wants to clash. */
public final class VaultConnector implements ConnectorFactory, ConnectionType {
    @Override
    public String scheme() {
        return System.getProperty("vault.scheme", "vault");
    }

    @Override
    public String noun() {
        return "vault";
    }

    @Override
    public String addressForm() {
        return "vault:NAME";
    }

    @Override
    public Set<Ability> abilities() {
        return Set.of(Ability.SINK);
    }

    @Override
    public List<ConnectorOption<?>> sourceOptions() {
        return List.of(ConnectorOption.integer(System.getProperty("vault.option", "depth"), "How deep to read.")
                .flag(System.getProperty("vault.flag", "--depth"), "NAME=N", "How deep to read."));
    }

    @Override
    public List<ConnectorOption<?>> sinkOptions() {
        return List.of(ConnectorOption.text("connection", "The vault to write to."));
    }

    @Override
    public Optional<ConnectionType> connectionType() {
        return Optional.of(this);
    }

    @Override
    public Optional<String> identity(String address) {
        return Optional.empty();
    }

    @Override
    public Sink sink(Endpoint endpoint) {
        return row -> System.out.println(endpoint.address() + " got " + row.toMap());
    }

    @Override
    public Labels labels() {
        return new Labels(
                "vault",
                "Vault",
                "vault",
                "vault:NAME",
                "safe=vault:main",
                new CommandFlag("--vault", "NAME=ADDRESS", "A vault."),
                new CommandFlag("--vault-config", "FILE", "Its settings."));
    }

    @Override
    public Optional<String> folder() {
        return Optional.empty();
    }

    @Override
    public Endpoint parse(String address) {
        return new Endpoint(address, ClientSettings.none());
    }

    @Override
    public String checkHealth(Endpoint server, Duration timeout) {
        return "shut";
    }

    @Override
    public List<String> allowedSettings() {
        return List.of();
    }
}
