package io.millrace.server.internal.jobs;

import io.millrace.engine.tooling.PipelineStep;
import io.millrace.engine.tooling.StepId;
import io.millrace.pipelines.internal.flow.CompiledFlow;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.FlowNode;
import io.millrace.pipelines.internal.flow.FlowNode.Kind;
import io.millrace.pipelines.internal.flow.NodeOutput;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.query.internal.geoip.RecordPaths;
import io.millrace.query.internal.syntax.Span;
import io.millrace.row.Field;
import io.millrace.row.internal.RowText;
import io.millrace.server.internal.access.UnknownNameException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A job's graph as people see it: a box for each node of its flow or, of a SQL query, for each step. Immutable, but for the boxes' taps. */
final class JobDiagram {
    private static final int MAX_DETAIL_CHARS = 300;

    private final Map<String, Box> byId = new LinkedHashMap<>();

    /**
     * One box.
     *
     * @param steps the names of those that count for it
     * @param output the name of the step that gives its rows or, for a sink, takes them
     */
    record Box(
            String id,
            String kind,
            String detail,
            List<String> inputs,
            List<String> steps,
            String output,
            List<Field> fields,
            Tap tap) {}

    /** It puts a tap on each box, so it comes before the job starts. */
    JobDiagram(CompiledFlow compiled) {
        Flow flow = compiled.flow();
        List<PipelineStep> steps = List.copyOf(compiled.pipeline().graph().steps());

        Map<PipelineStep, Tap> taps = new HashMap<>();
        Function<PipelineStep, Tap> tapOf = step -> taps.computeIfAbsent(step, Tap::new);
        for (FlowNode node : flow.nodes()) {
            NodeOutput rows = Objects.requireNonNull(compiled.rows().get(node.name()));
            List<PipelineStep> own = steps.stream()
                    .filter(step -> CompiledFlow.nodeOf(step.name()).equals(node.name()))
                    .toList();
            boolean ofSql = flow.settings().flag(Flow.IS_SQL);
            if (ofSql && node.kind() == Kind.SQL) {
                own.forEach(step -> add(new Box(
                        step.name(),
                        StepId.of(step.name()).kind(),
                        step.detail(),
                        step.upstream().stream().map(this::idOf).toList(),
                        List.of(step.name()),
                        step.name(),
                        step.schema().fields(),
                        tapOf.apply(step))));
                continue;
            }
            PipelineStep last = rows.part().step();
            add(new Box(
                    node.name(),
                    node.kind().label(),
                    detailOf(
                            node,
                            own.stream()
                                    .filter(step ->
                                            !StepId.of(step.name()).kind().startsWith(Flow.END))
                                    .toList()),
                    ofSql
                            ? node.inputs().stream()
                                    .map(id -> idOf(Objects.requireNonNull(
                                                    compiled.rows().get(id))
                                            .part()
                                            .step()))
                                    .toList()
                            : node.inputs(),
                    own.stream().map(PipelineStep::name).toList(),
                    node.kind() == Kind.SINK ? node.name() : last.name(),
                    rows.fields(),
                    tapOf.apply(last)));
        }
        all().stream().filter(this::keepsRows).forEach(box -> box.tap.openForGood());
    }

    List<Box> all() {
        return List.copyOf(byId.values());
    }

    Box get(String id) {
        return Optional.ofNullable(byId.get(id)).orElseThrow(() -> new UnknownNameException("node", id, byId.keySet()));
    }

    /** The last sink or, if there is none, the last box. */
    Box last() {
        return all().stream()
                .reduce((earlier, later) ->
                        earlier.kind.equals(Kind.SINK.label()) && !later.kind.equals(earlier.kind) ? earlier : later)
                .orElseThrow();
    }

    /** A job's results are what people ask for afterwards, and an inspector is there to be looked at. */
    private boolean keepsRows(Box box) {
        return box.kind.equals(Kind.SINK.label())
                || box.kind.equals(Kind.INSPECTOR.label())
                || byId.values().stream().noneMatch(reader -> reader.inputs.contains(box.id));
    }

    private void add(Box box) {
        byId.put(box.id, box);
    }

    private String idOf(PipelineStep step) {
        return byId.values().stream()
                .filter(box -> box.steps.contains(step.name()))
                .findFirst()
                .orElseThrow()
                .id;
    }

    private static String detailOf(FlowNode node, List<PipelineStep> steps) {
        NodeSettings settings = node.settings();
        String detail = switch (node.kind()) {
            case SOURCE, SINK ->
                Stream.of("path", "connection", "table")
                        .flatMap(name -> settings.value(name).stream())
                        .filter(value -> !value.equals("true"))
                        .collect(Collectors.joining(" "));
            case INSPECTOR -> settings.value("label").orElse("");
            case FILTER ->
                settings.value("text").map(text -> "holds " + Span.quote(text)).orElseGet(() -> lastDetail(steps));
            case WINDOW, AGGREGATE, JOIN ->
                lastDetail(steps.stream()
                        .filter(step -> step.role() == PipelineStep.Role.KEYED_OPERATOR)
                        .toList());
            case GEOIP ->
                settings.value("value").orElse(RecordPaths.DEFAULT) + " of "
                        + settings.value("ipField").orElse("");
            case MATCH ->
                settings.value("pattern").orElse("")
                        + settings.value("within")
                                .map(time -> " within " + time)
                                .orElse("");
            case SQL -> settings.value("query").orElse("");
            default -> lastDetail(steps);
        };
        return RowText.shorten(detail, MAX_DETAIL_CHARS);
    }

    private static String lastDetail(List<PipelineStep> steps) {
        return steps.stream()
                .filter(step ->
                        step.role() == PipelineStep.Role.OPERATOR || step.role() == PipelineStep.Role.KEYED_OPERATOR)
                .map(PipelineStep::detail)
                .reduce((earlier, later) -> later)
                .orElse("")
                .replace("`", "");
    }
}
