package io.millrace.pipelines.internal.host;

import io.millrace.connectors.api.ConnectorOption;
import io.millrace.engine.FailurePolicy;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Sink;
import io.millrace.engine.Source;
import io.millrace.pipelines.internal.ConnectorClashes;
import io.millrace.pipelines.internal.document.SourcedText;
import io.millrace.pipelines.internal.endpoint.SinkFactory;
import io.millrace.pipelines.internal.flow.CompiledFlow;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.FlowCompiler;
import io.millrace.pipelines.internal.flow.FlowEndpoints;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.pipelines.internal.flow.ProblemCollector;
import io.millrace.query.internal.geoip.GeoIpFiles;
import io.millrace.query.internal.script.QueryTuning;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.Schema;
import io.millrace.row.diagnostic.Diagnostic;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Assembles one flow for one host: its steps, its sources and sinks, and what becomes of late and bad rows. One thread owns it. */
public final class JobAssembler implements FlowEndpoints {
    private final Flow flow;
    private final PipelineHost host;
    private final ProblemCollector problems;
    private final SinkFactory sinks;
    private final GeoIpFiles geoIp;
    private final OutputClaims claims;

    JobAssembler(Flow flow, PipelineHost host, ProblemCollector problems) {
        ConnectorClashes.check();
        this.flow = flow;
        this.host = host;
        this.problems = problems;
        this.sinks = new SinkFactory(host.places(), host.guardsFormulas());
        this.geoIp = geoIpFiles(flow, host, problems);
        this.claims = new OutputClaims(
                flow,
                host.places(),
                Stream.concat(host.filesInUse().stream(), geoIp.paths().stream())
                        .toList());
    }

    /** Drops bad rows, and tells why for the first. */
    public static FailurePolicy droppingAfter(Consumer<String> first) {
        AtomicBoolean told = new AtomicBoolean();
        return FailurePolicy.deadLetter(letter -> {
            if (!told.getAndSet(true)) {
                first.accept(String.valueOf(letter.toMap().get("reason")));
            }
        });
    }

    CompiledFlow assemble() {
        QueryTuning tuning = sideOutput("late")
                .map(host.tuning()::withLateRows)
                .orElse(host.tuning())
                .withGeoIp(geoIp);
        FailurePolicy policy =
                sideOutput("deadLetter").map(FailurePolicy::deadLetter).orElseGet(this::policyWithoutDeadLetters);
        Pipeline pipeline = Pipeline.named(flow.name());
        host.maskKey().ifPresent(pipeline::maskKey);
        CompiledFlow compiled = flow.settings().flag(Flow.IS_PLAIN_QUERY)
                ? new PlainQueryCompiler(flow, this, host).compile(pipeline, tuning, problems)
                : FlowCompiler.compile(flow, pipeline, this, tuning, problems);
        compiled.pipeline().onBadRow(policy);
        return compiled;
    }

    @Override
    public Source source(Opening opening) throws IOException {
        return host.source(opening, flow);
    }

    @Override
    public boolean storesText() {
        return host.storesText();
    }

    @Override
    public boolean goesOnWith(List<String> queries) {
        return host.goesOnWith(queries);
    }

    @Override
    public void claim(String id, NodeSettings settings) throws IOException {
        if (!SinkFactory.hasNoTarget(settings)) {
            host.checkTarget(settings);
            claims.claim(id, settings);
        }
    }

    @Override
    public Sink sink(String id, NodeSettings settings, Schema schema) {
        if (SinkFactory.hasNoTarget(settings)) {
            return host.results(id, settings.flag(ConnectorOption.PLAIN_TEXT.name()));
        }
        Sink sink = sinks.make(settings, schema);
        return host.writesSinks() ? sink : row -> {};
    }

    private static GeoIpFiles geoIpFiles(Flow flow, PipelineHost host, ProblemCollector problems) {
        try {
            return host.geoIpFiles(flow.geoIpPaths(host.places()::resolve));
        } catch (IllegalArgumentException | IOException e) {
            problems.add(
                    "",
                    Flow.GEOIP,
                    new ValidationException(flow.settings().text(Flow.GEOIP).orElseThrow(), Diagnostic.of(e)));
            return GeoIpFiles.NONE;
        }
    }

    private FailurePolicy policyWithoutDeadLetters() {
        return flow.settings().is("onError", "drop")
                ? droppingAfter(reason -> host.warn(
                        "dropping bad rows; " + host.deadLetterOption() + " keeps them. The first: " + reason))
                : FailurePolicy.fail();
    }

    private Optional<Sink> sideOutput(String setting) {
        Optional<SourcedText> path = flow.settings().text(setting);
        if (path.isEmpty()) {
            return Optional.empty();
        }
        try {
            claim(setting, NodeSettings.NONE.with("path", path.get()));
            return Optional.of(sinks.sideOutput(path.get().value()));
        } catch (IllegalArgumentException | IOException e) {
            problems.add("", setting, new ValidationException(path.get(), String.valueOf(e.getMessage())));
            return Optional.empty();
        }
    }
}
