package io.millrace.cli.internal.options;

import io.millrace.connectors.api.ConnectionType;
import io.millrace.connectors.api.ConnectorFactory;
import io.millrace.connectors.api.Endpoint;
import io.millrace.engine.ClientSettings;
import io.millrace.pipelines.internal.Connectors;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.endpoint.NamedServers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** The options that name servers and give their clients' settings, as each connector's {@link ConnectionType} declares them. */
public final class ClusterFlags {
    private final List<Flags> types = new ArrayList<>();
    private @Nullable NamedServers servers;

    private record Flags(
            ConnectorFactory connector,
            ConnectionType type,
            ConnectorFlag named,
            Map<String, ConnectorFlag> addresses,
            ConnectorFlag file) {}

    @Spec
    void declare(CommandSpec command) {
        for (ConnectorFactory connector : Connectors.withConnections()) {
            ConnectionType type = connector.connectionType().orElseThrow();
            ConnectorFlag named = ConnectorFlag.repeated(command, type.labels().flag(), false);
            Map<String, ConnectorFlag> addresses = new HashMap<>();
            new TreeMap<>(type.addressSettings())
                    .forEach((setting, flag) -> addresses.put(setting, ConnectorFlag.single(command, flag)));
            types.add(new Flags(
                    connector,
                    type,
                    named,
                    addresses,
                    ConnectorFlag.single(command, type.labels().settingsFlag())));
        }
    }

    /** It reads each file once, since that may be a pipe. */
    public NamedServers servers() {
        if (servers == null) {
            NamedServers all = NamedServers.NONE;
            for (Flags flags : types) {
                all = with(all, flags);
            }
            servers = all;
        }
        return servers;
    }

    /** The flags that name servers, for a message. */
    public String names() {
        return types.stream().map(flags -> flags.named.name()).collect(Collectors.joining(" or "));
    }

    private static NamedServers with(NamedServers earlier, Flags flags) {
        ClientSettings settings = ClientSettings.none();
        for (String file : flags.file.values()) {
            try {
                settings = ClientSettings.read(Path.of(file));
            } catch (IOException e) {
                throw new UsageException(e);
            }
        }
        for (Map.Entry<String, ConnectorFlag> setting : flags.addresses.entrySet()) {
            for (String value : setting.getValue().values()) {
                settings = settings.with(setting.getKey(), value);
            }
        }
        NamedServers all = earlier.withDefaults(flags.connector.scheme(), settings);
        for (String each : flags.named.values()) {
            String[] parts = each.split("=", 2);
            if (parts.length < 2
                    || !parts[0].matches(NamedServers.NAME)
                    || all.of(flags.connector).containsKey(parts[0])) {
                throw new UsageException(flags.named.name() + " can't be '" + each
                        + "': give each a name of its own and an address, as in "
                        + flags.type.labels().example());
            }
            String address = Connectors.connectionAddress(flags.connector, parts[1]);
            Endpoint parsed = UsageException.wording(() -> flags.type.parse(address));
            Endpoint server = new Endpoint(address, settings);
            if (flags.type.folder().isPresent()) {
                // An item's name is put after the address, so that can have no parameters.
                Map<String, String> merged = new HashMap<>(settings.values());
                merged.putAll(parsed.client().values());
                server = new Endpoint(parsed.address(), ClientSettings.of(merged));
            }
            all = all.with(flags.connector.scheme(), parts[0], server);
        }
        return all;
    }
}
