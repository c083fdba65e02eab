package io.millrace.engine.internal.graph;

import io.millrace.engine.KeyedStream;
import io.millrace.engine.RowStream;
import io.millrace.engine.Sink;
import io.millrace.operators.RowMapper;
import io.millrace.operators.RowPredicate;
import io.millrace.operators.Window;
import io.millrace.operators.internal.FilterOperator;
import io.millrace.operators.internal.MapOperator;
import io.millrace.row.Schema;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;

/**
 * The fluent API over a {@link Graph}. Other front ends use the further methods here, which take suppliers: compiled code has
 * scratch space, so each job and thread needs an instance of its own.
 */
public record GraphStream(Graph graph, Node node) implements RowStream {
    public static GraphStream of(RowStream stream) {
        return (GraphStream) stream;
    }

    @Override
    public Schema schema() {
        return node.schema();
    }

    @Override
    public GraphStream named(String name) {
        graph.rename(node, name);
        return this;
    }

    @Override
    public GraphStream filter(RowPredicate predicate) {
        Objects.requireNonNull(predicate, "predicate");
        return filter("filter", "filter", () -> predicate);
    }

    /** A filter whose name starts with {@code kind}, and that a plan describes as {@code detail}. */
    public GraphStream filter(String kind, String detail, Supplier<RowPredicate> predicate) {
        return then(
                kind,
                () -> new OperatorNode.Step(
                        schema(),
                        detail,
                        false,
                        (context, next) -> new FilterOperator(context, predicate.get(), next)));
    }

    @Override
    public GraphStream map(Schema output, RowMapper mapper) {
        Objects.requireNonNull(mapper, "mapper");
        return map("map", "map", output, () -> mapper);
    }

    /** A map whose name starts with {@code kind}, and that a plan describes as {@code detail}. */
    public GraphStream map(String kind, String detail, Schema output, Supplier<RowMapper> mapper) {
        return then(
                kind,
                () -> new OperatorNode.Step(
                        output,
                        detail,
                        false,
                        (context, next) -> new MapOperator(context, output, mapper.get(), next)));
    }

    @Override
    public KeyedStream keyBy(String... fields) {
        List<String> keys = Graph.checked("keyBy", () -> keyNames(fields));
        return window -> new GraphWindow(this, window, keys, null);
    }

    @Override
    public GraphWindow window(Window window) {
        return new GraphWindow(this, window, List.of(), null);
    }

    @Override
    public void to(Sink sink) {
        to(graph.freeName("sink"), sink);
    }

    @Override
    public void to(String name, Sink sink) {
        graph.addSink(name, node, sink);
    }

    @Override
    public void reply() {
        graph.addReply(node);
    }

    GraphStream then(String kind, Supplier<OperatorNode.Step> step) {
        return new GraphStream(graph, graph.addOperator(kind, node, step));
    }

    private List<String> keyNames(String... fields) {
        List<String> names =
                Arrays.stream(fields).map(field -> schema().field(field).name()).toList();
        if (names.isEmpty() || Set.copyOf(names).size() < names.size()) {
            throw new IllegalArgumentException("the key fields are " + names + ": name at least one, and each once");
        }
        return names;
    }
}
