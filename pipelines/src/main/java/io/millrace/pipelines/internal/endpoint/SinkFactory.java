package io.millrace.pipelines.internal.endpoint;

import io.millrace.connectors.api.ConnectorFactory;
import io.millrace.connectors.api.ConnectorFactory.Ability;
import io.millrace.connectors.api.ConnectorOption;
import io.millrace.connectors.api.Endpoint;
import io.millrace.connectors.files.FileFormat;
import io.millrace.connectors.files.internal.FileConnector;
import io.millrace.engine.Sink;
import io.millrace.pipelines.internal.Connectors;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.row.Schema;
import java.nio.file.Path;
import java.util.Set;

/**
 * Makes a sink through the connector that its settings name. It opens nothing.
 *
 * @param guardsFormulas whether CSV text that a spreadsheet would run gets an apostrophe before it
 */
public record SinkFactory(PathResolver places, boolean guardsFormulas) {
    /** Whether the settings name no file and no server, but at most standard output. */
    public static boolean hasNoTarget(NodeSettings settings) {
        return !settings.has(Connectors.CONNECTION)
                && Set.of("-", "/dev/stdout").contains(settings.value("path").orElse("-"));
    }

    public Sink make(NodeSettings settings, Schema schema) {
        for (String field : settings.strings(ConnectorOption.KEY.name())) {
            try {
                schema.field(field.strip());
            } catch (IllegalArgumentException e) {
                throw new UsageException("a key names a field of the results, and " + e.getMessage());
            }
        }
        return make(settings);
    }

    /** The same for settings that name no field. */
    public Sink make(NodeSettings settings) {
        ConnectorFactory connector = places.connectorOf(settings);
        if (!connector.abilities().contains(Ability.SINK)) {
            throw new UsageException(Connectors.noun(connector) + " can only be read: give the results "
                    + Connectors.nouns(other -> other.abilities().contains(Ability.SINK)));
        }
        Endpoint endpoint = places.endpointOf(settings.withFlag(FileConnector.UNGUARDED.name(), !guardsFormulas));
        ConnectorOptions.check(
                connector, ConnectorFactory::sinkOptions, endpoint, SourceFactory.shownPath(places, settings));
        return UsageException.wording(() -> connector.sink(endpoint));
    }

    /** For late rows and dead letters, which go to a file as JSON Lines unless its extension says otherwise. */
    public Sink sideOutput(String target) {
        String path = places.resolve(target);
        ConnectorFactory connector = Connectors.of(path);
        if (connector.abilities().contains(Ability.SINK)
                && !connector.abilities().contains(Ability.SIDE_OUTPUT)) {
            throw new UsageException(Connectors.noun(connector) + " is for the results: give late or bad rows "
                    + Connectors.nouns(other -> other.abilities().contains(Ability.SIDE_OUTPUT)));
        }
        NodeSettings settings = NodeSettings.NONE.with("path", target);
        if (hasNoTarget(settings.with("path", path))) {
            throw new UsageException(
                    "standard output is for the results: give late or bad rows a file, or /dev/stderr");
        }
        boolean lacksFormat =
                Connectors.isFile(path) && FileFormat.of(Path.of(path)).isEmpty();
        return make(settings.with("format", lacksFormat ? "jsonl" : null));
    }
}
