package io.millrace.pipelines.internal;

import io.millrace.connectors.api.ConnectorFactory;
import io.millrace.connectors.api.ConnectorOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Refuses connectors whose names are taken, since one meaning would hide the other. */
public final class ConnectorClashes {
    /** What Millrace itself reads from a source's settings. */
    static final Set<String> OF_SOURCES = Set.of(
            "path",
            "time",
            "timeUnit",
            "timeZone",
            "schema",
            "follow",
            "rate",
            "table",
            "maxOutOfOrderness",
            "idleTimeout",
            "maxSkew",
            "stopsAtEnd",
            "wasPaced",
            "skipsDeletes");

    /** What Millrace itself reads from a sink's settings, or puts there. */
    static final Set<String> OF_SINKS = Set.of("path", "plain", "append", "unguarded");

    private ConnectorClashes() {}

    /** Checks the schemes and options of all connectors on the class path. */
    public static void check() {
        Map<String, ConnectorFactory> byScheme = new HashMap<>();
        for (ConnectorFactory connector : Connectors.SERVERS) {
            ConnectorFactory other = byScheme.putIfAbsent(connector.scheme(), connector);
            if (other != null) {
                throw refusal(connector, "the scheme '" + connector.scheme() + "'", nameOf(other));
            }
        }
        checkOptions(ConnectorFactory::sourceOptions, OF_SOURCES);
        checkOptions(ConnectorFactory::sinkOptions, OF_SINKS);
    }

    /** Says that a connector has something, such as a flag, that already belongs to an owner. */
    public static UsageException refusal(ConnectorFactory connector, String what, String owner) {
        return new UsageException(nameOf(connector) + " has " + what + ", which is taken by " + owner
                + ": rename it in the connector, or take that off the class path");
    }

    public static String nameOf(ConnectorFactory connector) {
        return "the connector " + connector.getClass().getName();
    }

    private static void checkOptions(Function<ConnectorFactory, List<ConnectorOption<?>>> side, Set<String> builtIn) {
        Map<String, ConnectorFactory> owners = new HashMap<>();
        Map<String, ConnectorOption.Type> types = new HashMap<>();
        for (ConnectorFactory connector : Connectors.ALL) {
            for (ConnectorOption<?> option : side.apply(connector)) {
                String what = "the option '" + option.name() + "'";
                if (builtIn.contains(option.name())) {
                    throw refusal(connector, what, "a built-in setting");
                }
                ConnectorFactory owner = owners.computeIfAbsent(option.name(), name -> connector);
                if (types.computeIfAbsent(option.name(), name -> option.type()) != option.type()) {
                    throw refusal(connector, what, nameOf(owner) + ", with another type");
                }
            }
        }
    }
}
