package io.millrace.pipelines.internal.assembly;

import io.millrace.engine.Adapter;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Sink;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.pipelines.internal.document.SourcedJson;
import io.millrace.pipelines.internal.document.SourcedText;
import io.millrace.query.internal.function.BuiltIns;
import io.millrace.query.internal.script.CheckedScript;
import io.millrace.query.internal.script.InputBinding;
import io.millrace.query.internal.script.QueryTuning;
import io.millrace.query.internal.step.MaterializedView;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * An {@link Assembly}'s parts, as a journal keeps them in the place of a query: a JSON array with an array for each part, of its operation,
 * its name, its text and the numbers, from 0, of the parts that it reads. It holds no path and no address.
 */
public final class Blueprint {
    /** What a line adds. Journals keep these names. */
    enum Op {
        STREAM,
        /** Its text is the index of one of a query's inputs, a space, and that query. */
        TIMED_STREAM,
        TABLE,
        QUERY,
        LAST_QUERY,
        VIEW,
        SINK
    }

    record Line(Op op, String name, String text, List<Integer> from) {}

    private Blueprint() {}

    /** Whether a recorded query is a blueprint. No SQL starts with a bracket. */
    public static boolean is(String query) {
        return query.startsWith("[");
    }

    /** Adds the recorded parts to an empty pipeline, with inputs that nothing feeds and sinks that take their rows nowhere. */
    public static Graph rebuild(PipelineDescription recorded, QueryTuning tuning, Pipeline pipeline) {
        String blueprint = recorded.queries().get(0);
        Function<String, Schema> inputs =
                input -> recorded.input(input).orElseThrow().schema();
        Assembly assembly = new Assembly(pipeline, tuning, true);
        List<AssemblyNode> parts = new ArrayList<>();
        for (SourcedJson line : SourcedJson.parse(SourcedText.whole(blueprint)).items()) {
            List<String> words =
                    line.items().stream().map(word -> word.text().value()).toList();
            String name = words.get(1);
            String text = words.get(2);
            List<AssemblyNode> from = words.stream()
                    .skip(3)
                    .map(Integer::parseInt)
                    .map(parts::get)
                    .toList();
            Op op = Op.valueOf(words.get(0));
            parts.add(
                    switch (op) {
                        case STREAM ->
                            assembly.stream(
                                    script(text), new InputBinding(inputs.apply(name), null, null, false), null);
                        case TIMED_STREAM ->
                            assembly.streamTimedBy(
                                    name,
                                    script(text.split(" ", 2)[1]),
                                    Integer.parseInt(text.split(" ", 2)[0]),
                                    new InputBinding(inputs.apply(name), null, null, false),
                                    null);
                        case TABLE ->
                            assembly.table(
                                    name, Adapter.ofRows(inputs.apply(name)).source(List.of()));
                        case QUERY, LAST_QUERY -> assembly.query(name, script(text), from, op == Op.LAST_QUERY);
                        case VIEW -> assembly.view(name, from.get(0), MaterializedView.Spec.ofText(text));
                        case SINK -> assembly.sink(name, from.get(0), standIn(recorded, name));
                    });
        }
        return assembly.finish();
    }

    /** None unless the recorded query is a blueprint that can still be planned. */
    static List<Node> nodesOf(PipelineDescription recorded) {
        try {
            return recorded.queries().size() == 1 && is(recorded.queries().get(0))
                    ? rebuild(recorded, QueryTuning.PLAIN.continuing(recorded), Pipeline.named(recorded.name()))
                            .nodes()
                    : List.of();
        } catch (ValidationException refused) {
            return List.of();
        }
    }

    static String write(List<Line> lines) {
        return lines.stream()
                .map(line -> Stream.concat(
                                Stream.of(line.op.name(), line.name, line.text).map(SourcedJson::quote),
                                line.from.stream().map(String::valueOf))
                        .collect(Collectors.joining(", ", "[", "]")))
                .collect(Collectors.joining(",\n ", "[", "]"));
    }

    private static CheckedScript script(String sql) {
        return new CheckedScript(sql, BuiltIns.FUNCTIONS);
    }

    private static Sink standIn(PipelineDescription recorded, String name) {
        return recorded.sinks().stream()
                .filter(sink -> sink.name().equals(name))
                .findFirst()
                .map(PipelineDescription.Port::standIn)
                .orElse(row -> {});
    }
}
