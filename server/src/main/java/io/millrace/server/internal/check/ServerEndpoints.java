package io.millrace.server.internal.check;

import io.millrace.connectors.files.WriteOptions;
import io.millrace.engine.FailurePolicy;
import io.millrace.engine.Sink;
import io.millrace.engine.Source;
import io.millrace.engine.UnavailableException;
import io.millrace.pipelines.internal.Addresses;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.endpoint.ConnectorEndpoints;
import io.millrace.pipelines.internal.endpoint.PathResolver;
import io.millrace.pipelines.internal.endpoint.SinkFactory;
import io.millrace.pipelines.internal.endpoint.SourceFactory;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.FlowEndpoints.Opening;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.server.internal.access.FileGuard;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** The ends of a flow on a server: only allowed files, and databases only through connections. */
public class ServerEndpoints extends ConnectorEndpoints {
    private static final int MAX_ROW_BYTES = 1 << 20;

    private final FileGuard files;
    private final SourceHistory past;
    private final Set<String> read = new TreeSet<>();
    private boolean metOutage;

    ServerEndpoints(Flow flow, PathResolver places, FileGuard files, SourceHistory past) {
        super(flow, new SourceFactory(places, MAX_ROW_BYTES), new SinkFactory(places, WriteOptions.defaults()));
        this.files = files;
        this.past = past;
    }

    @Override
    public Source source(Opening opening) throws IOException {
        if (opening.settings().is("path", "-")) {
            throw new UsageException("a server has no standard input: name a file or a topic");
        }
        checkTarget(opening.settings());
        NodeSettings settings = opening.settings();
        sources.places().identity(settings).ifPresent(read::add);
        if (opening.isTable() && settings.has("path") && !settings.isTopic()) {
            Path named = Path.of(sources.places().resolve(settings.value("path").orElseThrow()));
            settings =
                    settings.with("path", past.fileOfTable(opening.id(), named).toString());
        }
        try {
            return sources.open(opening.with(settings), past.schemaOf(opening.id()));
        } catch (UnavailableException e) {
            metOutage = true;
            throw e;
        }
    }

    @Override
    public final boolean goesOnWith(List<String> queries) {
        return past.isApplied();
    }

    /** Each file and topic that it has opened, by its {@linkplain PathResolver#identity identity}. */
    public final Set<String> read() {
        return read;
    }

    /** Whether a source's server was away, so that a later attempt may do better. */
    public final boolean metOutage() {
        return metOutage;
    }

    @Override
    protected final Sink shown(NodeSettings settings) {
        return row -> {};
    }

    @Override
    protected final void checkTarget(NodeSettings settings) throws IOException {
        if (!settings.has("path")) {
            return;
        }
        String path = sources.places().resolve(settings.value("path").orElseThrow());
        if (Addresses.isDatabase(path)) {
            throw new UsageException(
                    "a server reaches a database through a named connection, which keeps its password out of the pipeline: give 'connection' and not an address");
        }
        if (!Addresses.isKafka(path)) {
            files.check(Path.of(path));
            if (settings.flag("append")) {
                throw new UsageException("a job writes its file exactly once, and so from its start: write > for >>");
            }
        }
    }

    /** The count shows how many there are, and the first shows why. */
    @Override
    protected FailurePolicy dropping() {
        return ConnectorEndpoints.droppingAfter(reason -> System.getLogger("io.millrace.server")
                .log(System.Logger.Level.WARNING, "dropping bad rows; a deadLetter keeps them. The first: " + reason));
    }
}
