package io.millrace.server.internal.check;

import io.millrace.connectors.api.ConnectorFactory;
import io.millrace.connectors.api.ConnectorFactory.Ability;
import io.millrace.engine.Sink;
import io.millrace.engine.Source;
import io.millrace.engine.UnavailableException;
import io.millrace.engine.tooling.DiscardingSink;
import io.millrace.pipelines.internal.Connectors;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.endpoint.PathResolver;
import io.millrace.pipelines.internal.endpoint.SourceFactory;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.FlowEndpoints.Opening;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.pipelines.internal.host.PipelineHost;
import io.millrace.query.internal.geoip.GeoIpFiles;
import io.millrace.query.internal.script.QueryTuning;
import io.millrace.row.Schema;
import io.millrace.row.diagnostic.Wording;
import io.millrace.server.internal.access.FileGuard;
import io.millrace.server.internal.advice.ServerWording;
import io.millrace.server.internal.store.EncryptedCopy;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A server as the host of one pipeline: only allowed files, and secrets only through connections. One thread owns it. */
public class ServerHost implements PipelineHost {
    private static final int MAX_ROW_BYTES = 1 << 20;

    final SourceFactory sources;

    private final FileGuard files;
    private final List<Path> operatorsGeoIp;
    private final SourceHistory past;
    private final Set<String> read = new TreeSet<>();
    private final Set<String> written = new TreeSet<>();
    private volatile String lastOpened = "";
    private @Nullable String unavailable;

    ServerHost(PipelineChecker checker, SourceHistory past) {
        this.sources = new SourceFactory(checker.places(), MAX_ROW_BYTES);
        this.files = checker.files();
        this.operatorsGeoIp = checker.geoIp();
        this.past = past;
    }

    /** Each file and topic that it has opened, by its {@linkplain PathResolver#identity identity}. */
    public final Set<String> read() {
        return read;
    }

    /** The same for those that the pipeline writes. */
    public final Set<String> written() {
        return written;
    }

    /** The id of a source whose server was unavailable, so that a later attempt may do better. */
    public final Optional<String> unavailable() {
        return Optional.ofNullable(unavailable);
    }

    /** The id of the source that it is opening, or else opened last. Any thread may ask. */
    public final String lastOpened() {
        return lastOpened;
    }

    @Override
    public final PathResolver places() {
        return sources.places();
    }

    @Override
    public Source source(Opening opening, Flow flow) throws IOException {
        lastOpened = opening.id();
        NodeSettings settings = opening.settings();
        if (settings.is("path", "-")) {
            throw new UsageException("a server has no standard input: name a file or a topic");
        }
        checkReach(settings);
        places().identity(settings).ifPresent(read::add);
        if (opening.isTable() && settings.isFile()) {
            Path named = Path.of(places().resolve(settings.value("path").orElseThrow()));
            Optional<Schema> recorded = past.schemaOf(opening.id());
            Path file = past.fileOfTable(opening.id(), named, SourceFactory.isMasked(opening, recorded));
            settings = settings.with("path", file.toString());
            if (!file.equals(named) && EncryptedCopy.isOne(file)) {
                return sources.open(
                        opening.with(settings), recorded, past.lastLoadOf(opening.id()), EncryptedCopy::decode);
            }
        }
        try {
            return sources.open(opening.with(settings), past.schemaOf(opening.id()), past.lastLoadOf(opening.id()));
        } catch (UnavailableException e) {
            unavailable = opening.id();
            throw e;
        }
    }

    @Override
    public final Sink results(String id, boolean isPlainText) {
        // A lambda would be one object for all, which an update takes for an open sink whose fields may not change.
        return new DiscardingSink();
    }

    @Override
    public final boolean goesOnWith(List<String> queries) {
        return past.isApplied();
    }

    @Override
    public final boolean storesText() {
        return true;
    }

    @Override
    public final QueryTuning tuning() {
        return past.recorded().map(QueryTuning.PLAIN::continuing).orElse(QueryTuning.PLAIN);
    }

    @Override
    public final GeoIpFiles geoIpFiles(List<Path> named) throws IOException {
        for (Path file : named) {
            files.check(file);
            read.add(PathResolver.real(file).toString());
        }
        return past.appliedFiles().isEmpty()
                ? GeoIpFiles.of(named.isEmpty() ? operatorsGeoIp : named)
                : GeoIpFiles.recorded(past.appliedFiles());
    }

    @Override
    public final void checkTarget(NodeSettings settings) throws IOException {
        checkReach(settings);
        PipelineHost.refuseAppending(settings, "a job");
        places().identity(settings).ifPresent(written::add);
    }

    @Override
    public final Wording wording() {
        return ServerWording.INSTANCE;
    }

    @Override
    public final void warn(String message) {
        System.getLogger("io.millrace.server").log(System.Logger.Level.WARNING, message);
    }

    private void checkReach(NodeSettings settings) throws IOException {
        if (!settings.has("path")) {
            return;
        }
        String path = places().resolve(settings.value("path").orElseThrow());
        ConnectorFactory connector = Connectors.of(path);
        if (Connectors.isFile(path)) {
            files.check(Path.of(path));
        } else if (!path.startsWith(Connectors.root(connector))
                && !connector.abilities().contains(Ability.PUBLIC_ADDRESS)) {
            String named = Connectors.folder(connector).isPresent()
                    ? "a path under " + Connectors.folderOf(connector, "NAME")
                    : "'connection'";
            throw new UsageException("a server reaches " + Connectors.noun(connector)
                    + " through a named connection, which keeps its password out of the pipeline: give " + named
                    + " and not an address");
        }
    }
}
