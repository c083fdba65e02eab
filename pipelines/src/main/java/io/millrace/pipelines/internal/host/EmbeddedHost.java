package io.millrace.pipelines.internal.host;

import io.millrace.engine.JobOptions;
import io.millrace.engine.Sink;
import io.millrace.engine.Source;
import io.millrace.pipelines.PipelineContext;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.endpoint.NamedServers;
import io.millrace.pipelines.internal.endpoint.PathResolver;
import io.millrace.pipelines.internal.endpoint.SourceFactory;
import io.millrace.pipelines.internal.flow.CompiledFlow;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.FlowEndpoints.Opening;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.query.internal.geoip.GeoIpFiles;
import io.millrace.query.internal.script.QueryTuning;
import io.millrace.row.MaskKey;
import io.millrace.row.diagnostic.Wording;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A program that starts a definition through the public API. */
final class EmbeddedHost implements PipelineHost {
    private final PipelineContext context;
    private final JobOptions options;
    private final RecordedRun recorded;

    EmbeddedHost(PipelineContext context, JobOptions options) {
        this.context = context;
        this.options = options;
        this.recorded = RecordedRun.of(options);
    }

    @Override
    public PathResolver places() {
        return new PathResolver(
                context.workingFolder(),
                new NamedServers(context.connections(), Map.of(), "add it with PipelineContext.withConnection"));
    }

    @Override
    public Source source(Opening opening, Flow flow) throws IOException {
        if (opening.settings().is("path", "-")) {
            throw new UsageException("an embedded pipeline has no standard input: name a file or a topic");
        }
        return new SourceFactory(places(), options.maxRowBytes()).open(opening, recorded.schemaOf(opening.id()));
    }

    @Override
    public Sink results(String id, boolean isPlainText) {
        return context.results().apply(CompiledFlow.nodeOf(id));
    }

    @Override
    public boolean goesOnWith(List<String> queries) {
        return recorded.hasRun(queries);
    }

    @Override
    public Optional<MaskKey> maskKey() {
        return context.maskKey();
    }

    @Override
    public QueryTuning tuning() {
        return recorded.continuing(QueryTuning.PLAIN.withGeoIp(GeoIpFiles.of(context.geoIp())));
    }

    @Override
    public void checkTarget(NodeSettings settings) {
        if (options.journalFolder().isPresent()) {
            PipelineHost.refuseAppending(settings, "a journaled job");
        }
    }

    @Override
    public Wording wording() {
        return Wording.JAVA;
    }

    @Override
    public void warn(String message) {
        context.warnings().accept(message);
    }
}
