package io.millrace.pipelines.internal.flow;

import io.millrace.connectors.files.internal.FileConnector;
import io.millrace.engine.Adapter;
import io.millrace.engine.Source;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.graph.Node;
import io.millrace.pipelines.internal.assembly.Assembly;
import io.millrace.pipelines.internal.assembly.AssemblyNode;
import io.millrace.pipelines.internal.document.Problem;
import io.millrace.pipelines.internal.document.SourcedText;
import io.millrace.query.internal.script.CheckedScript;
import io.millrace.query.internal.script.ComputedTime;
import io.millrace.query.internal.script.FieldsInUse;
import io.millrace.query.internal.script.InputBinding;
import io.millrace.query.internal.script.InputDeclaration;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.Schema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Opens a flow's sources with what later nodes need of them, and adds them to its pipeline. One thread owns it. */
final class FlowSources {
    private static final String TIME = "TIMESTAMP";

    /** A partition that gets no messages would else keep a join's rows for ever. */
    private static final String MESSAGE_IDLE_TIMEOUT = "1m";

    private final Flow flow;
    private final Assembly assembly;
    private final FlowEndpoints ends;
    private final ProblemCollector problems;
    final List<Source> opened = new ArrayList<>();
    private final Map<String, Map<String, SourcedText>> timeOptions = new HashMap<>();
    private final List<FlowNode> windowedByArrival = new ArrayList<>();

    /** By their ids, the inputs that name no time, and have no rate limit after them. */
    private final Map<String, Node> readFlatOut = new LinkedHashMap<>();

    FlowSources(Flow flow, Assembly assembly, FlowEndpoints ends, ProblemCollector problems) {
        this.flow = flow;
        this.assembly = assembly;
        this.ends = ends;
        this.problems = problems;
    }

    NodeOutput add(FlowNode node, SourceRequirements requirements) throws IOException {
        NodeSettings settings = node.settings();
        boolean isTable = requirements.isTable(settings);
        Map<String, SourcedText> options = isTable ? Map.of() : optionsOf(node, requirements);
        timeOptions.put(node.name(), options);
        SourcedText sql = node.id().compose("SELECT * FROM ", node.id().asName(), NodeSql.options(node.id(), options));
        CheckedScript script = sql.script();
        Optional<SourceRequirements.TimingQuery> timedBy =
                requirements.timedBy.filter(query -> !isTable && !settings.has("time"));
        InputDeclaration read = timedBy.map(SourceRequirements.TimingQuery::read)
                .orElse(script.reads().get(0));
        boolean isUntimed = !isTable && !options.containsKey(TIME) && !settings.isLive();
        boolean onlyCarriesKey = settings.hasMessages()
                && requirements.carriesKey
                && requirements.paths.stream().noneMatch(path -> path.get(0).equalsIgnoreCase(FieldNames.KEY));
        Source source = settings.has("echo")
                ? oneRow()
                : ends.source(new FlowEndpoints.Opening(
                        node.name(),
                        settings.withAll(FileConnector.UNNESTED.name(), requirements.onlyUnnested())
                                .withAll(FileConnector.MAY_READ.name(), List.copyOf(requirements.unqualified))
                                .withAll(Flow.LOOKED_UP_BY, requirements.lookups.sortedKeys(isTable)),
                        Stream.concat(requirements.paths.stream(), read.timePath().stream())
                                .filter(path -> settings.hasMessages() || !path.equals(List.of(FieldNames.KEY)))
                                .distinct()
                                .toList(),
                        requirements.read.and(
                                FieldsInUse.of(read.timePath().stream().map(path -> String.join(".", path)))),
                        read.timePath(),
                        read.timeHasUnit(),
                        read.zone(),
                        onlyCarriesKey ? Optional.of(withKeyBytes(requirements.declared)) : requirements.declared,
                        isTable,
                        warning -> problems.add(Problem.Level.WARNING, node, "path", warning)));
        opened.add(source);
        InputBinding feed = new InputBinding(source.schema(), source, null, false);
        Double rate = settings.value("rate").map(Double::valueOf).orElse(null);
        AssemblyNode part = isTable
                ? assembly.table(flow.inputOfTable(node.name()), source)
                : timedBy.filter(query -> computesTime(query.sql(), query.read(), source.schema()))
                        .map(query -> timedByQuery(node, query, feed, rate))
                        .orElseGet(() -> sql.asSql(unused -> assembly.stream(script, feed, rate)));
        if (isUntimed && requirements.usesTime) {
            windowedByArrival.add(node);
        }
        if (isUntimed && part.step() instanceof InputNode && !settings.flag(Flow.WAS_PACED)) {
            readFlatOut.put(node.name(), part.step());
        }
        Set<String> hidden = Stream.of(FieldNames.KEY, FieldNames.TIMESTAMP)
                .filter(name ->
                        settings.hasMessages() && source.schema().find(name).isPresent())
                .collect(Collectors.toSet());
        return new NodeOutput(part, hidden, List.of());
    }

    /** Reports the sources that leave open which time later steps go by. Returns the steps that it refuses, with all after them. */
    Set<Node> checkUnstatedTimes(Graph graph) {
        UnstatedTimes found = new UnstatedTimes(flow, graph, readFlatOut);
        for (FlowNode source : windowedByArrival) {
            if (!found.has(source.name())) {
                problems.add(
                        Problem.Level.WARNING,
                        source,
                        "time",
                        "this source names no time field, so windows go by when its rows happen to be read: set 'time'");
            }
        }
        boolean goesOn = ends.goesOnWith(graph.code().queries());
        found.report(goesOn ? Problem.Level.WARNING : Problem.Level.ERROR, problems);
        return goesOn ? Set.of() : found.affected(graph);
    }

    /** Refuses a query whose options of time are not those that its rows have. */
    void checkTime(SourcedText sql, InputDeclaration read, NodeOutput rows, List<FlowNode> sources) {
        if (!rows.part().step().isTimed() && (read.canBeTable() || read.asksForProcessingTime())) {
            return;
        }
        read.timeOptions().forEach((name, word) -> {
            if (name.equals(TIME)
                    && !computesTime(sql, read, rows.part().schema())
                    && rows.part().times().stream()
                            .noneMatch(path -> String.join(".", path).equalsIgnoreCase(word.text()))) {
                throw new ValidationException(
                        sql.at(word.span()),
                        word.quoted()
                                + " is not these rows' time, which is read at their source: name a field that comes from there unchanged, or leave TIMESTAMP out");
            }
            for (FlowNode source : name.equals(TIME) || name.equals("TIMEZONE") ? List.<FlowNode>of() : sources) {
                SourcedText used =
                        timeOptions.getOrDefault(source.name(), Map.of()).get(name);
                if (used != null && !used.value().equals(word.text())) {
                    throw new ValidationException(
                            sql.at(word.span()),
                            name + " is " + word.quoted() + " here, but " + Span.quote(used.value()) + " for "
                                    + Span.quote(source.name()) + ": give it once, at the source");
                }
            }
        });
    }

    private static boolean computesTime(SourcedText sql, InputDeclaration read, Schema schema) {
        return sql.asSql(unused -> ComputedTime.of(sql.script(), read, schema)).isPresent();
    }

    private AssemblyNode timedByQuery(
            FlowNode node, SourceRequirements.TimingQuery query, InputBinding feed, @Nullable Double rate) {
        NodeSql.optionsOf(node.settings(), "timeUnit", "timeZone", "maxOutOfOrderness", "maxSkew", "idleTimeout")
                .forEach((name, value) -> {
                    throw new ValidationException(
                            value,
                            "a query computes the time of " + Span.quote(node.name())
                                    + ", so its options are that query's: give this one there, as " + name);
                });
        return query.sql()
                .asSql(unused -> assembly.streamTimedBy(node.name(), query.sql().script(), query.index(), feed, rate));
    }

    private static Map<String, SourcedText> optionsOf(FlowNode node, SourceRequirements requirements) {
        Map<String, SourcedText> options = new TreeMap<>(requirements.time);
        options.putAll(NodeSql.optionsOf(
                node.settings(), "time", "timeUnit", "timeZone", "maxOutOfOrderness", "maxSkew", "idleTimeout"));
        node.settings()
                .text("time")
                .filter(FieldNames::isPath)
                .ifPresent(path -> options.put(TIME, FieldNames.name(path)));
        if (!options.containsKey(TIME)
                && requirements.usesMessageTime
                && node.settings().hasMessages()) {
            options.put(TIME, node.id().with(FieldNames.TIMESTAMP));
            options.putIfAbsent("IDLETIMEOUT", node.id().with(MESSAGE_IDLE_TIMEOUT));
        }
        return options;
    }

    /** A key that is only passed on need not be text. */
    private static Schema withKeyBytes(Optional<Schema> declared) {
        Schema.Builder all = Schema.builder();
        declared.ifPresent(schema -> schema.fields().forEach(field -> all.field(field.name(), field.type())));
        return (declared.flatMap(schema -> schema.find(FieldNames.KEY)).isPresent() ? all : all.bytes(FieldNames.KEY))
                .build();
    }

    /** What a lone {@code echo} reads. */
    private static Source oneRow() {
        Schema schema = Schema.builder().bool("echo").build();
        return Adapter.ofRows(schema).source(List.of(schema.newRow()));
    }
}
