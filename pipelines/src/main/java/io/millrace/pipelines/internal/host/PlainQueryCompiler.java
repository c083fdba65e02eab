package io.millrace.pipelines.internal.host;

import io.millrace.connectors.files.internal.FileConnector;
import io.millrace.engine.Pipeline;
import io.millrace.engine.RowStream;
import io.millrace.engine.Source;
import io.millrace.engine.internal.fluent.GraphStream;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.tooling.DatedSource;
import io.millrace.pipelines.internal.document.Problem;
import io.millrace.pipelines.internal.document.SourcedText;
import io.millrace.pipelines.internal.flow.CompiledFlow;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.FlowEndpoints;
import io.millrace.pipelines.internal.flow.FlowEndpoints.Opening;
import io.millrace.pipelines.internal.flow.FlowNode;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.pipelines.internal.flow.ProblemCollector;
import io.millrace.query.internal.plan.ScriptPlanner;
import io.millrace.query.internal.script.FieldDemand;
import io.millrace.query.internal.script.FieldsInUse;
import io.millrace.query.internal.script.InputBinding;
import io.millrace.query.internal.script.InputDeclaration;
import io.millrace.query.internal.script.LookupUse;
import io.millrace.query.internal.script.QueryTuning;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.diagnostic.Diagnostic;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Plans a {@linkplain Flow#IS_PLAIN_QUERY plain query}, whose steps keep the names that the Java API gives them. One thread owns it. */
public final class PlainQueryCompiler {
    private final Flow flow;
    private final FlowEndpoints ends;
    private final PipelineHost host;
    private final List<Source> opened = new ArrayList<>();

    PlainQueryCompiler(Flow flow, FlowEndpoints ends, PipelineHost host) {
        this.flow = flow;
        this.ends = ends;
        this.host = host;
    }

    /** A name for the results' sink that none of the inputs has. */
    public static String sinkName(String wanted, List<String> inputs) {
        return inputs.contains(wanted)
                ? sinkName(wanted.equals("output") ? "results" : wanted + "-results", inputs)
                : wanted;
    }

    /** It stops at the first error, so that a run which can't start doesn't wait for standard input. */
    CompiledFlow compile(Pipeline pipeline, QueryTuning tuning, ProblemCollector problems) {
        Optional<Graph> graph = Optional.empty();
        try {
            graph = problems.errors() > 0 ? graph : Optional.of(addTo(pipeline, tuning));
        } catch (ValidationException fault) {
            problems.add(fault);
        } catch (IllegalArgumentException | IOException e) {
            Problem.Level level = e instanceof IOException ? Problem.Level.UNREADABLE : Problem.Level.ERROR;
            problems.add(new Problem(level, "", "", Diagnostic.of(e)));
        }
        return new CompiledFlow(flow, pipeline, graph, Map.of(), Set.of(), opened);
    }

    private Graph addTo(Pipeline pipeline, QueryTuning tuning) throws IOException {
        SourcedText sql = flow.nodesOf(FlowNode.Kind.SQL).get(0).sql();
        List<FlowNode> sinks = flow.nodesOf(FlowNode.Kind.SINK);
        for (FlowNode sink : sinks) {
            ends.claim(sink.name(), sink.settings());
        }
        boolean goesOn = ends.goesOnWith(List.of(sql.value().strip()));
        Map<InputDeclaration, InputBinding> inputs = new HashMap<>();
        FieldDemand demand = new FieldDemand(sql.script(), FieldsInUse.ALL);
        for (InputDeclaration read : sql.script().reads()) {
            InputBinding input =
                    host.input(opening(read, demand.of(read), LookupUse.AS_STREAM.through(sql.script(), read)), flow);
            Stream.ofNullable(input.source()).forEach(opened::add);
            if (goesOn && input.source() instanceof DatedSource dated) {
                dated.hideTimeColumn();
            }
            inputs.put(read, input);
        }
        List<RowStream> results =
                List.copyOf(sql.asSql(unused -> ScriptPlanner.planAll(sql.script(), tuning, pipeline, inputs))
                        .values());
        Graph graph = GraphStream.of(results.get(0)).graph();
        for (int i = 0; i < sinks.size(); i++) {
            FlowNode sink = sinks.get(i);
            // An output can be named like a step, such as order.
            results.get(i)
                    .to(
                            graph.freeName(sink.name()),
                            ends.sink(
                                    sink.name(), sink.settings(), results.get(i).schema()));
        }
        return graph;
    }

    private Opening opening(InputDeclaration read, FieldsInUse fields, LookupUse lookups) {
        NodeSettings settings = flow.node(read.name()).orElseThrow().settings();
        boolean isTable = settings.flag("table");
        Optional<List<String>> timePath = read.timePath().filter(path -> !isTable);
        List<List<String>> paths =
                Stream.concat(read.paths().stream(), timePath.stream()).toList();
        return new Opening(
                read.name(),
                settings.withAll(FileConnector.UNNESTED.name(), read.onlyUnnested())
                        .withAll(FileConnector.MAY_READ.name(), List.copyOf(read.unqualified()))
                        .withAll(Flow.LOOKED_UP_BY, lookups.sortedKeys(isTable)),
                paths,
                fields,
                timePath,
                read.timeHasUnit(),
                read.zone(),
                read.columns(),
                isTable,
                warning -> host.warn(warning.summary(host.wording())));
    }
}
