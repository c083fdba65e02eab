package io.millrace.query.internal.plan;

import io.millrace.engine.Pipeline;
import io.millrace.engine.RowStream;
import io.millrace.engine.internal.fluent.GraphStream;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.graph.Node;
import io.millrace.query.internal.bind.FunctionRegistry;
import io.millrace.query.internal.relation.LateRows;
import io.millrace.query.internal.relation.LimitPlanner;
import io.millrace.query.internal.relation.PlanContext;
import io.millrace.query.internal.relation.Relation;
import io.millrace.query.internal.relation.UnionPlanner;
import io.millrace.query.internal.script.CheckedScript;
import io.millrace.query.internal.script.InputBinding;
import io.millrace.query.internal.script.InputDeclaration;
import io.millrace.query.internal.script.OutputDeclaration;
import io.millrace.query.internal.script.QueryTuning;
import io.millrace.query.internal.script.RankReaders;
import io.millrace.query.internal.syntax.Identifier;
import io.millrace.query.internal.syntax.Script;
import io.millrace.query.internal.syntax.Select;
import io.millrace.query.internal.syntax.ValidationException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adds one script's steps to one pipeline. If it refuses the script, it adds none. */
public final class ScriptPlanner implements PlanContext {
    private final CheckedScript script;
    private final QueryTuning tuning;
    private final LateRows lateRows;
    private final RankReaders rankReaders;
    final TimePlanner times = new TimePlanner();
    private final Map<InputDeclaration, Relation> withColumns = new HashMap<>();

    private final Map<InputDeclaration, Relation> inputs = new LinkedHashMap<>();
    private final IdentityHashMap<Script.Union, Relation> planned = new IdentityHashMap<>();
    private final IdentityHashMap<Select.Source, Relation> windowed = new IdentityHashMap<>();

    private ScriptPlanner(CheckedScript script, QueryTuning tuning, LateRows lateRows) {
        this.lateRows = lateRows;
        this.script = script;
        this.rankReaders = new RankReaders(script);
        this.tuning = tuning;
    }

    /**
     * Gives each output's rows by its name. {@code feeds} binds each of the script's inputs. If {@code pipeline} is null, each must be an existing stream.
     */
    public static Map<String, RowStream> planAll(
            CheckedScript script,
            QueryTuning tuning,
            @Nullable Pipeline pipeline,
            Map<InputDeclaration, InputBinding> feeds) {
        MaskedScript masked = masked(script, tuning, pipeline, feeds);
        return planAsWritten(masked.script(), tuning, pipeline, masked.rebind(feeds));
    }

    /** The script that {@link #planAll} would plan and record. It adds nothing to the pipeline. */
    public static MaskedScript masked(
            CheckedScript script,
            QueryTuning tuning,
            @Nullable Pipeline pipeline,
            Map<InputDeclaration, InputBinding> feeds) {
        return MaskedScript.of(script, feeds.values().stream().map(InputBinding::schema), copy -> {
            Graph graph = pipeline != null
                    ? (Graph) pipeline.graph()
                    : GraphStream.of(Objects.requireNonNull(feeds.values().iterator().next().stream()))
                            .graph();
            graph.tryAdding(() -> planAsWritten(copy, tuning, pipeline, MaskedScript.rebind(copy, feeds)));
            return graph.maskKey();
        });
    }

    /** The script to give to {@link #part}, and to record. It adds nothing to the pipeline. */
    public static MaskedScript masked(CheckedScript script, QueryTuning tuning, Map<InputDeclaration, Relation> reads) {
        return MaskedScript.of(
                script, reads.values().stream().map(read -> read.stream().schema()), copy -> {
                    Graph graph = reads.values().iterator().next().stream().graph();
                    graph.tryAdding(() -> part(copy, tuning, new LateRows(), MaskedScript.rebind(copy, reads), false));
                    return graph.maskKey();
                });
    }

    private static Map<String, RowStream> planAsWritten(
            CheckedScript script,
            QueryTuning tuning,
            @Nullable Pipeline pipeline,
            Map<InputDeclaration, InputBinding> feeds) {
        ScriptPlanner planner = new ScriptPlanner(script, tuning, new LateRows());
        InputDeclaration first = script.reads().get(0);
        InputBinding feed = Objects.requireNonNull(feeds.get(first));
        planner.inputs.put(first, InputPlanner.plan(pipeline, script, first, feed));
        Graph graph = Objects.requireNonNull(planner.inputs.get(first)).stream().graph();
        return graph.addAll(feed.stream() == null ? 1 : 0, () -> {
            for (InputDeclaration read : script.reads()) {
                planner.inputs.computeIfAbsent(
                        read,
                        unused -> InputPlanner.plan(pipeline, script, read, Objects.requireNonNull(feeds.get(read))));
            }
            Map<InputDeclaration, Relation> unpaced = new LinkedHashMap<>(planner.inputs);
            Map<String, RowStream> results = graph.addNoting(
                    step -> step.inView(""), () -> ValidationException.at(first.span(), () -> planner.results(graph)));
            if (tuning.rowsPerSecond() == null) {
                UnstatedTime.refuseIn(graph, unpaced, feeds);
            }
            return results;
        });
    }

    /** Like {@link #planAll}, for a place that takes one output. */
    public static RowStream plan(
            CheckedScript script,
            QueryTuning tuning,
            @Nullable Pipeline pipeline,
            Map<InputDeclaration, InputBinding> feeds) {
        String name = onlyOutput(script).name();
        return Objects.requireNonNull(planAll(script, tuning, pipeline, feeds).get(name));
    }

    /** Adds a script that is one part of a pipeline. Its LIMIT may end the job only if no other part needs the inputs. */
    public static Relation part(
            CheckedScript script,
            QueryTuning tuning,
            LateRows lateRows,
            Map<InputDeclaration, Relation> reads,
            boolean endsJob) {
        ScriptPlanner planner = new ScriptPlanner(script, tuning, lateRows);
        planner.inputs.putAll(reads);
        return ValidationException.at(
                script.reads().get(0).span(), () -> OutputPlanner.plan(planner, onlyOutput(script), endsJob));
    }

    @Override
    public CheckedScript script() {
        return script;
    }

    @Override
    public QueryTuning tuning() {
        return tuning;
    }

    @Override
    public LateRows lateRows() {
        return lateRows;
    }

    @Override
    public RankReaders rankReaders() {
        return rankReaders;
    }

    /** Whether a stream's rows can come when no row does, so that an inline job has to be polled. */
    public static boolean followsClock(RowStream stream) {
        Node node = GraphStream.of(stream).node();
        return node.has(Node.Trait.DELAYED)
                && node.roots().stream()
                        .anyMatch(root ->
                                root instanceof InputNode input && (!input.isTimed() || input.idleTimeoutNs() > 0));
    }

    /** A source's rows, each with its windows if it has a table function. */
    @Override
    public Relation relationOf(Select.Source source) {
        if (source.windowing() != null && !windowed.containsKey(source)) {
            windowed.put(source, ValidationException.at(source.span(), () -> TableWindows.rowsOf(this, source)));
        }
        return source.windowing() == null ? tableOf(source) : Objects.requireNonNull(windowed.get(source));
    }

    /** The input or the query that a source names, before any table function. */
    Relation tableOf(Select.Source source) {
        Script.Union query = script.queryOf(source);
        if (query == null) {
            return withColumns.computeIfAbsent(
                    script.inputOf(source), read -> times.read(this, read, Objects.requireNonNull(inputs.get(read))));
        }
        if (!planned.containsKey(query)) {
            Identifier view = source.name();
            Graph graph = inputs.values().iterator().next().stream().graph();
            planned.put(
                    query,
                    graph.addNoting(
                            step -> view == null ? step : step.inView(view.lowerCase()), () -> union(query, false)));
        }
        return Objects.requireNonNull(planned.get(query));
    }

    private static OutputDeclaration onlyOutput(CheckedScript script) {
        if (script.outputs().size() > 1) {
            throw new ValidationException(
                    script.outputs().get(1).inserts().get(0).span(),
                    "this is a second output, where the query can have only one: give each INSERT a query of its own,"
                            + " or run them all with the command's run or with Query.addAllTo");
        }
        return script.outputs().get(0);
    }

    private Map<String, RowStream> results(Graph graph) {
        FunctionRegistry functions = script.functions();
        graph.noteQuery(script.sql(), recorded -> RecordedQuery.nodesOf(recorded, functions));
        Double rate = tuning.rowsPerSecond();
        inputs.replaceAll((read, input) -> rate == null || input.isTable()
                ? input
                : input.with(GraphStream.of(input.stream().rateLimit(rate))));
        Map<String, RowStream> results = new LinkedHashMap<>();
        for (OutputDeclaration output : script.outputs()) {
            // State follows an output's name as it does a view's.
            String scope = output.name().toLowerCase(Locale.ROOT);
            Relation rows = graph.addNoting(
                    step -> scope.isEmpty() ? step : step.inView(scope),
                    () -> OutputPlanner.plan(this, output, script.outputs().size() == 1));
            results.put(output.name(), rows.stream());
        }
        Stream.ofNullable(tuning.lateRows()).forEach(sink -> lateRows.sendTo(graph, sink));
        return results;
    }

    Relation union(Script.Union union, boolean isResult) {
        List<Select> selects = union.branches();
        List<Relation> branches = new ArrayList<>();
        for (Select select : selects) {
            branches.add(ValidationException.at(
                    select.span(), () -> SelectPlanner.plan(this, select, isResult && selects.size() == 1)));
        }
        if (selects.size() == 1) {
            return branches.get(0);
        }
        Relation all = UnionPlanner.of(this, selects, branches);
        return union.limit() == null ? all : all.with(LimitPlanner.firstRows(all.stream(), union.limit(), isResult));
    }
}
