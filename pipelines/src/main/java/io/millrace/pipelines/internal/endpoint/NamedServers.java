package io.millrace.pipelines.internal.endpoint;

import io.millrace.connectors.api.ConnectionType;
import io.millrace.connectors.api.ConnectorFactory;
import io.millrace.connectors.api.Endpoint;
import io.millrace.engine.ClientSettings;
import io.millrace.pipelines.internal.Connectors;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.query.internal.syntax.Span;
import io.millrace.row.internal.Suggestions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The servers that have names, and the clients' settings for addresses that have none. Both maps are by their connectors' schemes. Immutable.
 *
 * @param fix says how to name a server that is missing; {@code %s} stands for the flag that does
 */
public record NamedServers(Map<String, Map<String, Endpoint>> named, Map<String, ClientSettings> defaults, String fix) {
    public static final NamedServers NONE = new NamedServers(Map.of(), Map.of(), "name it with %s");

    /** The pattern of a server's name. */
    public static final String NAME = "[A-Za-z0-9_][A-Za-z0-9_.-]{0,63}";

    public NamedServers with(String scheme, String name, Endpoint server) {
        Map<String, Endpoint> own = new TreeMap<>(named.getOrDefault(scheme, Map.of()));
        own.put(name, server);
        Map<String, Map<String, Endpoint>> all = new HashMap<>(named);
        all.put(scheme, own);
        return new NamedServers(all, defaults, fix);
    }

    public NamedServers withDefaults(String scheme, ClientSettings settings) {
        Map<String, ClientSettings> all = new HashMap<>(defaults);
        all.put(scheme, settings);
        return new NamedServers(named, all, fix);
    }

    public Map<String, Endpoint> of(ConnectorFactory connector) {
        return named.getOrDefault(Connectors.lenderOf(connector).scheme(), Map.of());
    }

    public ClientSettings defaultsOf(ConnectorFactory connector) {
        return defaults.getOrDefault(Connectors.lenderOf(connector).scheme(), ClientSettings.none());
    }

    /** The connector of the server that the option {@link Connectors#CONNECTION} names. */
    ConnectorFactory connectorOf(String connection) {
        List<ConnectorFactory> candidates = Connectors.withConnectionOption();
        List<ConnectorFactory> owners = candidates.stream()
                .filter(connector -> of(connector).containsKey(connection))
                .toList();
        if (candidates.isEmpty()) {
            throw new UsageException(
                    "no connector on the class path takes a 'connection': add the one for " + Span.quote(connection));
        }
        if (owners.isEmpty()) {
            throw unknown(candidates, connection);
        }
        if (owners.size() > 1) {
            throw new UsageException(Span.quote(connection) + " names "
                    + Connectors.either(owners.stream().map(Connectors::noun).toList(), " and ")
                    + ": give each connection a name of its own");
        }
        return owners.get(0);
    }

    Endpoint get(ConnectorFactory connector, String name) {
        Endpoint server = of(connector).get(name);
        if (server == null) {
            throw unknown(List.of(Connectors.lenderOf(connector)), name);
        }
        return server;
    }

    private UsageException unknown(List<ConnectorFactory> connectors, String name) {
        List<String> nouns = new ArrayList<>();
        List<String> flags = new ArrayList<>();
        Set<String> known = new TreeSet<>();
        for (ConnectorFactory connector : connectors) {
            ConnectionType.Labels labels =
                    connector.connectionType().orElseThrow().labels();
            String form = Connectors.folder(connector).isPresent() ? labels.addressForm() : connector.addressForm();
            nouns.add(labels.noun());
            flags.add(labels.flag().name() + " " + name + "=" + form);
            known.addAll(of(connector).keySet());
        }
        return new UsageException("there is no " + Connectors.either(nouns, " or ") + " " + Span.quote(name) + ": "
                + fix.replace("%s", Connectors.either(flags, " or ")) + "."
                + (known.isEmpty() ? "" : " " + Suggestions.hint(name, known, "known ones")));
    }

    /** The whole address that a connector's path stands for. */
    Endpoint at(ConnectorFactory connector, String path) {
        String root = Connectors.root(connector);
        if (!path.startsWith(root + "/") || Connectors.folder(connector).isEmpty()) {
            return new Endpoint(path, defaultsOf(connector));
        }
        String[] parts = path.substring(root.length() + 1).split("/", 3);
        if (parts.length < 3
                || !parts[0].matches("[^?]+")
                || !path.startsWith(Connectors.folderOf(connector, parts[0]))
                || !parts[2].matches("(?s)[^/?]+(\\?.*)?")) {
            String server = Connectors.lenderOf(connector)
                    .connectionType()
                    .orElseThrow()
                    .labels()
                    .noun()
                    .replaceFirst(".* ", "");
            throw new UsageException(path + " is no " + connector.noun() + ": write "
                    + Connectors.folderOf(connector, server.toUpperCase(Locale.ROOT))
                    + connector.noun().replaceFirst(".* ", "").toUpperCase(Locale.ROOT));
        }
        Endpoint server = get(connector, parts[0]);
        return connector
                .borrowedConnections()
                .map(borrowed -> borrowed.endpointOf(server, parts[2]))
                .orElseGet(() ->
                        new Endpoint(connector.scheme() + "://" + server.address() + "/" + parts[2], server.client()));
    }
}
