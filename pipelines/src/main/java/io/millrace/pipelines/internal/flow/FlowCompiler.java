package io.millrace.pipelines.internal.flow;

import io.millrace.engine.Changes;
import io.millrace.engine.Pipeline;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.Node;
import io.millrace.pipelines.internal.assembly.Assembly;
import io.millrace.pipelines.internal.assembly.AssemblyNode;
import io.millrace.pipelines.internal.document.Problem;
import io.millrace.pipelines.internal.document.SourcedText;
import io.millrace.query.internal.script.InputDeclaration;
import io.millrace.query.internal.script.QueryTuning;
import io.millrace.query.internal.step.MaterializedView;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.LongField;
import io.millrace.row.diagnostic.Diagnostic;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adds a flow's nodes to a pipeline. It goes on past an error, to find those of every node whose input's fields can still be known. */
public final class FlowCompiler {
    private static final int MAX_ERRORS_OF_NODE = 10;

    private final Flow flow;
    private final FlowEndpoints ends;
    private final Assembly assembly;
    private final FlowSources sources;
    private final Map<String, NodeOutput> given = new LinkedHashMap<>();

    private final Set<String> unsound = new HashSet<>();
    private final ProblemCollector problems;

    private FlowCompiler(Flow flow, FlowEndpoints ends, Assembly assembly, ProblemCollector problems) {
        this.problems = problems;
        this.flow = flow;
        this.ends = ends;
        this.assembly = assembly;
        this.sources = new FlowSources(flow, assembly, ends, problems);
    }

    public static CompiledFlow compile(
            Flow flow, Pipeline pipeline, FlowEndpoints ends, QueryTuning tuning, ProblemCollector problems) {
        boolean hasOwnNames =
                flow.settings().flag(Flow.IS_GRAPH) || flow.settings().flag(Flow.IS_SQL);
        Assembly assembly = new Assembly(pipeline, tuning, hasOwnNames);
        if (ends.storesText()) {
            assembly.refuseClearLiterals();
        }
        FlowCompiler compiler = new FlowCompiler(flow, ends, assembly, problems);
        Map<String, SourceRequirements> needs = SourceRequirements.of(flow, problems);
        for (FlowNode node : flow.nodes()) {
            boolean hasTarget = node.kind() != FlowNode.Kind.SINK
                    || compiler.reporting(node, () -> ends.claim(node.name(), node.settings()));
            if (hasTarget && compiler.given.keySet().containsAll(node.inputs())) {
                compiler.addChecked(node, needs.get(node.name()));
            }
        }
        Optional<Graph> graph = compiler.given.isEmpty() ? Optional.empty() : Optional.of(compiler.assembly.finish());
        Set<Node> affected = graph.map(compiler.sources::checkUnstatedTimes).orElse(Set.of());
        compiler.given.forEach((id, rows) -> {
            if (affected.contains(rows.part().step())) {
                compiler.unsound.add(id);
            }
        });
        return new CompiledFlow(flow, pipeline, graph, compiler.given, compiler.unsound, compiler.sources.opened);
    }

    /** A node with no requirements has an error in its own text. A filter gives its input's fields, however wrong it is. */
    private void addChecked(FlowNode node, @Nullable SourceRequirements requirements) {
        boolean added = requirements != null
                && !node.settings().has(FlowNode.BROKEN)
                && tryAdd(node, requirements, MAX_ERRORS_OF_NODE);
        if (!added && node.kind() == FlowNode.Kind.FILTER) {
            given.put(
                    node.name(), Objects.requireNonNull(given.get(node.inputs().get(0))));
        }
        if (!added || node.inputs().stream().anyMatch(unsound::contains)) {
            unsound.add(node.name());
        }
    }

    private boolean tryAdd(FlowNode node, SourceRequirements requirements, int errorsLeft) {
        try {
            return reporting(node, () -> add(node, requirements));
        } catch (ValidationException fault) {
            problems.add(node, fault);
            withoutEntryAt(node, Problem.of("", "", fault).offset())
                    .filter(unused -> errorsLeft > 1)
                    .ifPresent(rest -> tryAdd(rest, requirements, errorsLeft - 1));
            given.remove(node.name());
            return false;
        }
    }

    /** A step of compiling a node, which may fail. */
    private interface Work {
        void run() throws IOException;
    }

    /** Whether the work went well. What its source or sink refuses is reported at the node's address. */
    private boolean reporting(FlowNode node, Work work) {
        try {
            work.run();
            return true;
        } catch (IllegalArgumentException e) {
            problems.add(Problem.Level.ERROR, node, addressOf(node), Diagnostic.of(e));
        } catch (IOException e) {
            problems.add(Problem.Level.UNREADABLE, node, addressOf(node), Diagnostic.of(e));
        }
        return false;
    }

    /** The node without the entry of a list that is wrong, so that the others can be checked. Its names stay, since they may use those. */
    private static Optional<FlowNode> withoutEntryAt(FlowNode node, int offset) {
        String setting = node.settings().nameAt(offset);
        if (node.kind() == FlowNode.Kind.MATCH) {
            return MatchSql.withoutEntryAt(node, offset);
        }
        if (!Set.of("fields", "aggregates", "by").contains(setting)) {
            return Optional.empty();
        }
        List<SourcedText> entries = new ArrayList<>();
        for (SourcedText entry : node.settings().list(setting)) {
            if (!entry.covers(offset)) {
                entries.add(entry);
            } else if (!setting.equals("by")) {
                NodeSql.select(entry, List.of(entry))
                        .script()
                        .selectedNames()
                        .forEach(name -> entries.add(
                                SourcedText.of("NULL AS " + entry.with(name).asName())));
            }
        }
        return Optional.of(new FlowNode(node.id(), node.kind(), node.settings().with(setting, entries), node.inputs()))
                .filter(rest -> Stream.of("fields", "aggregates")
                        .anyMatch(name -> rest.settings().list(name).stream()
                                .anyMatch(entry -> entry.offsetAt(0) != SourcedText.NOWHERE)));
    }

    private static String addressOf(FlowNode node) {
        return node.kind() != FlowNode.Kind.SOURCE && node.kind() != FlowNode.Kind.SINK
                ? ""
                : node.settings().has("connection") ? "connection" : "path";
    }

    private void add(FlowNode node, SourceRequirements requirements) throws IOException {
        List<NodeOutput> inputs = node.inputs().stream()
                .map(id -> Objects.requireNonNull(given.get(id)))
                .toList();
        NodeOutput rows = switch (node.kind()) {
            case SOURCE -> source(node, sources.add(node, requirements));
            case SQL -> query(node, inputs);
            case JOIN -> join(node, inputs.get(0), inputs.get(1));
            case ENRICH ->
                inputs.size() == 1
                        ? extend(
                                node,
                                inputs.get(0),
                                node.settings().strings("names"),
                                node.settings().list("values"))
                        : enrich(node, inputs.get(0), inputs.get(1));
            default -> ofOneStream(node, union(node, inputs));
        };
        if (node.kind() != FlowNode.Kind.SINK && flow.isLeaf(node)) {
            NodeOutput end = sink(node.id().with(node.name() + "/" + Flow.END), NodeSettings.NONE, rows);
            // Whoever watches a last node is to see its deletes too.
            rows = end.part().saysChanges() ? end : rows;
        }
        given.put(node.name(), rows);
    }

    private NodeOutput source(FlowNode node, NodeOutput read) {
        if (!node.settings().has(FlowNode.SKIPS_DELETES) || read.part().step().has(Node.Trait.CHANGES)) {
            return read;
        }
        // A journal from before there were changes has a row of NULLs for a delete.
        boolean isLog = read.part().step().roots().stream()
                .anyMatch(input -> Changes.of(input.schema()).isPresent());
        return then(node, isLog ? NodeSql.withoutDeletes(node, read) : NodeSql.withAnyValue(node, read), read);
    }

    private NodeOutput ofOneStream(FlowNode node, NodeOutput input) throws IOException {
        return switch (node.kind()) {
            case FILTER -> then(node, node.settings().has("text") ? NodeSql.search(node, input) : node.sql(), input);
            case PROJECT -> project(node, input);
            case WINDOW, AGGREGATE -> new NodeOutput(part(node, node.sql(), List.of(input)), Set.of(), List.of());
            case MATCH -> match(node, input);
            case GEOIP -> extend(node, input, List.of(NodeSql.geoIpField(node)), List.of(NodeSql.geoIp(node)));
            case VIEW -> view(node, input);
            case SINK -> sink(node.id(), node.settings(), withEpochMs(node, withoutTombstones(node, input)));
            case HEAD -> then(node, node.sql(), input);
            default -> input;
        };
    }

    /** By the names of the first input's fields, which the others must have too. */
    private NodeOutput union(FlowNode node, List<NodeOutput> inputs) {
        if (inputs.size() == 1) {
            return inputs.get(0);
        }
        SourcedText id = node.id();
        NodeOutput first = inputs.get(0);
        Set<String> hidden = first.hidden().stream()
                .filter(name -> inputs.stream().allMatch(rows -> rows.hidden().contains(name)))
                .collect(Collectors.toCollection(TreeSet::new));
        SourcedText columns = id.join(
                ", ",
                Stream.concat(
                                first.columns(id, false).stream(),
                                hidden.stream().map(name -> id.with(name).asName()))
                        .toList());
        List<SourcedText> branches = new ArrayList<>();
        for (NodeOutput other : inputs) {
            if (!namesOf(other).equals(namesOf(first))) {
                throw new ValidationException(
                        id,
                        "the rows of " + Span.quote(node.inputs().get(0)) + " and "
                                + Span.quote(node.inputs().get(branches.size()))
                                + " can't go together, since their fields are " + namesOf(first) + " and "
                                + namesOf(other) + ": give both the same");
            }
            branches.add(id.compose("SELECT ", columns, " FROM `input ", branches.size() + 1, "`"));
        }
        return new NodeOutput(part(node, id.join(" UNION ALL ", branches), inputs), hidden, first.nests());
    }

    private NodeOutput project(FlowNode node, NodeOutput input) {
        List<SourcedText> items = node.settings().list("fields").stream()
                .map(item -> input.nests().stream()
                        .filter(nest -> item.with(nest).asName().value().equals(item.value()))
                        .map(nest -> input.object(item.with(nest)))
                        .findFirst()
                        .orElse(item))
                .collect(Collectors.toCollection(ArrayList::new));
        SourcedText sql = items.equals(node.settings().list("fields")) ? node.sql() : NodeSql.select(node.id(), items);
        Set<String> named = sql.script().selectedNames();
        NodeOutput kept = input.showing(named);
        if (!named.contains("*") && !kept.hidden().isEmpty()) {
            new TreeSet<>(kept.hidden())
                    .forEach(name -> items.add(node.id().with(name).asName()));
            sql = NodeSql.select(node.id(), items);
        }
        return new NodeOutput(
                part(node, sql, List.of(input)), kept.hidden(), named.contains("*") ? input.nests() : List.of());
    }

    private NodeOutput match(FlowNode node, NodeOutput input) {
        AssemblyNode part = part(node, node.sql(), List.of(input));
        List<String> named = node.sql().script().reads().get(0).paths().stream()
                .map(path -> path.get(0))
                .toList();
        return MatchSql.givesAllRows(node)
                ? input.showing(named).then(part)
                : new NodeOutput(part, Set.of(), List.of());
    }

    private NodeOutput query(FlowNode node, List<NodeOutput> inputs) {
        SourcedText sql = node.sql();
        List<InputDeclaration> reads = sql.script().reads();
        List<NodeOutput> read = new ArrayList<>();
        for (InputDeclaration each : reads) {
            int index = SourceRequirements.inputOf(node, each, sql, reads.size());
            sources.checkTime(
                    sql,
                    each,
                    inputs.get(index),
                    flow.sourcesOf(flow.node(node.inputs().get(index)).orElseThrow()));
            read.add(inputs.get(index));
        }
        AssemblyNode part = part(node, sql, read);
        Set<String> selected = sql.script().selectedNames();
        List<String> named = Stream.concat(reads.get(0).paths().stream(), reads.get(0).timePath().stream())
                .map(path -> path.get(0))
                .toList();
        return selected.contains("*")
                ? read.get(0).showing(named).showing(selected).then(part)
                : new NodeOutput(part, Set.of(), List.of());
    }

    private NodeOutput join(FlowNode node, NodeOutput left, NodeOutput right) {
        JoinSql join = new JoinSql(node);
        AssemblyNode part =
                part(node, join.join(left, right, flow.settings().flag(Flow.IS_GRAPH)), List.of(left, right));
        if (node.settings().flag(FlowNode.UNIQUE_KEYS)) {
            join.requireUniqueKeys(part.step());
        }
        return new NodeOutput(part, left.hidden(), join.nests(left));
    }

    private NodeOutput enrich(FlowNode node, NodeOutput left, NodeOutput table) {
        JoinSql join = new JoinSql(node);
        NodeOutput first = new NodeOutput(part(node, join.firstRows(table), List.of(table)), Set.of(), List.of());
        return left.then(part(node, join.merge(left, first.part().schema()), List.of(left, first)));
    }

    /** Each value goes in the place of the field of its name, or else at the end. */
    private NodeOutput extend(FlowNode node, NodeOutput input, List<String> names, List<SourcedText> values) {
        Map<String, SourcedText> items = new LinkedHashMap<>();
        input.part()
                .schema()
                .fields()
                .forEach(field ->
                        items.put(field.name(), node.id().with(field.name()).asName()));
        IntStream.range(0, names.size()).forEach(i -> items.put(names.get(i), values.get(i)));
        return then(node, NodeSql.select(node.id(), List.copyOf(items.values())), input)
                .showing(names);
    }

    /** A key is never JSON, which would tell 1 from "1" and could not be asked for in plain text. */
    private NodeOutput view(FlowNode node, NodeOutput input) {
        NodeSettings settings = node.settings();
        SourcedText field = node.required("groupByField");
        boolean counts = settings.is("aggregationType", "count");
        long windowS = settings.flag("enableWindowing")
                ? Long.parseLong(node.required("windowSizeSeconds").value())
                : 0;
        if (settings.flag("enableWindowing") && (windowS == 0 || !counts)) {
            throw new ValidationException(
                    node.required("enableWindowing"),
                    "a view in windows needs the aggregationType count, and windowSizeSeconds above 0");
        }
        Optional<Field> own = input.part().schema().find(FieldNames.name(field).value());
        SourcedText key = own.map(found -> field.with(found.name())).orElse(FieldNames.name(field));
        Map<String, SourcedText> items = new LinkedHashMap<>();
        for (SourcedText column : counts ? List.<SourcedText>of() : input.columns(field, false)) {
            items.put(column.value(), column);
        }
        boolean typed =
                own.filter(found -> found.type().kind() != FieldType.Kind.JSON).isPresent();
        items.put(
                key.asName().value(),
                typed ? key.asName() : field.compose("CAST(", FieldNames.sql(field), " AS STRING) AS ", key.asName()));
        AssemblyNode keyed = part(node, NodeSql.select(field, List.copyOf(items.values())), List.of(input));
        MaterializedView.Spec spec = new MaterializedView.Spec(key.value(), counts, TimeUnit.SECONDS.toNanos(windowS));
        return new NodeOutput(assembly.view(node.name(), keyed, spec), Set.of(), List.of());
    }

    private NodeOutput withoutTombstones(FlowNode sink, NodeOutput input) {
        return sink.settings().has(FlowNode.SKIPS_TOMBSTONES)
                ? then(sink, NodeSql.withAnyValue(sink, input), input)
                : input;
    }

    /** A number is taken to be milliseconds already. */
    private NodeOutput withEpochMs(FlowNode sink, NodeOutput input) {
        Optional<SourcedText> field = sink.settings().text(FlowNode.AS_EPOCH_MS);
        if (field.isEmpty() || input.part().schema().find(field.get().value()).orElse(null) instanceof LongField) {
            return input;
        }
        SourcedText name = field.get().asName();
        return extend(
                sink,
                input,
                List.of(field.get().value()),
                List.of(name.compose("epoch_ms(CAST(", name, " AS TIMESTAMP)) AS ", name)));
    }

    private NodeOutput sink(SourcedText id, NodeSettings settings, NodeOutput input) throws IOException {
        boolean keepsKey =
                settings.hasMessages() && !settings.has("key") && input.hidden().contains(FieldNames.KEY);
        NodeSettings keyed = keepsKey ? settings.with("key", FieldNames.KEY) : settings;
        NodeOutput shown = input.showing(keyed.strings("key"));
        boolean isFlat = settings.has("table")
                || settings.is("format", "csv")
                || settings.value("path").orElse("").matches("(?is).*\\.[ct]sv(\\.gz)?");
        SourcedText sql = NodeSql.select(id, shown.columns(id, !isFlat));
        AssemblyNode part = sql.asSql(unused -> assembly.query(id.value(), sql.script(), List.of(input.part()), false));
        AssemblyNode taken = assembly.sink(id.value(), part, ends.sink(id.value(), keyed, part.schema()));
        return new NodeOutput(taken, keepsKey ? Set.of(FieldNames.KEY) : Set.of(), List.of());
    }

    private NodeOutput then(FlowNode node, SourcedText sql, NodeOutput input) {
        return input.then(part(node, sql, List.of(input)));
    }

    private AssemblyNode part(FlowNode node, SourcedText sql, List<NodeOutput> inputs) {
        return sql.asSql(unused -> assembly.query(
                node.name(), sql.script(), inputs.stream().map(NodeOutput::part).toList(), flow.funnelsThrough(node)));
    }

    private static Set<String> namesOf(NodeOutput rows) {
        return rows.fields().stream()
                .map(Field::name)
                .collect(Collectors.toCollection(() -> new TreeSet<>(String.CASE_INSENSITIVE_ORDER)));
    }
}
