package io.millrace.pipelines;

import io.millrace.connectors.api.ConnectionType;
import io.millrace.connectors.api.ConnectorFactory;
import io.millrace.connectors.api.Endpoint;
import io.millrace.engine.ClientSettings;
import io.millrace.engine.Sink;
import io.millrace.pipelines.internal.Connectors;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.endpoint.NamedServers;
import io.millrace.row.MaskKey;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * What a {@link PipelineDefinition} takes from the program that starts it. Immutable: each method gives a changed copy.
 *
 * @param workingFolder where relative paths start
 * @param connections the named servers, by their connectors' schemes and then by name
 * @param results gives the sink for rows that the definition sends nowhere, by the id of their node; that of a pipe or a query is {@code output}
 * @param warnings takes warnings on any thread, also while the job runs
 * @param geoIp the MaxMind files for {@code geoip()}, in the place of those that a pipeline file names
 * @param maskKey the key for masked fields, in the place of the environment's
 */
public record PipelineContext(
        Path workingFolder,
        Map<String, Map<String, Endpoint>> connections,
        Function<String, Sink> results,
        Consumer<String> warnings,
        List<Path> geoIp,
        Optional<MaskKey> maskKey) {
    /** The process's working folder and no connections. Rows with no target are discarded, and warnings go to {@link System.Logger}. */
    public static PipelineContext defaults() {
        return new PipelineContext(
                Path.of(""),
                Map.of(),
                node -> row -> {},
                warning -> System.getLogger("io.millrace.pipelines").log(System.Logger.Level.WARNING, warning),
                List.of(),
                Optional.empty());
    }

    /** With another working folder. */
    public PipelineContext withWorkingFolder(Path folder) {
        return new PipelineContext(folder, connections, results, warnings, geoIp, maskKey);
    }

    /** With a named server, as {@code --kafka} and {@code --database} give one: {@code withConnection("kafka", "local", "localhost:9092", settings)}. */
    public PipelineContext withConnection(String scheme, String name, String address, ClientSettings settings) {
        ConnectorFactory connector = Connectors.of(scheme + ":");
        ConnectionType type = connector
                .connectionType()
                .orElseThrow(() -> new UsageException("no connector on the class path has connections of the scheme '"
                        + scheme + "': add its module"));
        String bare = Connectors.connectionAddress(connector, address);
        UsageException.wording(() -> type.parse(bare));
        NamedServers servers = new NamedServers(connections, Map.of(), "")
                .with(connector.scheme(), name, new Endpoint(bare, settings));
        return new PipelineContext(workingFolder, servers.named(), results, warnings, geoIp, maskKey);
    }

    /** With sinks for the rows that have no target. */
    public PipelineContext withResults(Function<String, Sink> sinks) {
        return new PipelineContext(workingFolder, connections, sinks, warnings, geoIp, maskKey);
    }

    /** With another listener for warnings. */
    public PipelineContext withWarnings(Consumer<String> listener) {
        return new PipelineContext(workingFolder, connections, results, listener, geoIp, maskKey);
    }

    /** With MaxMind files, which need {@code com.maxmind.db:maxmind-db} on the class path. */
    public PipelineContext withGeoIp(Path... files) {
        return new PipelineContext(workingFolder, connections, results, warnings, List.of(files), maskKey);
    }

    /** With the key for masked fields. */
    public PipelineContext withMaskKey(MaskKey key) {
        return new PipelineContext(workingFolder, connections, results, warnings, geoIp, Optional.of(key));
    }
}
