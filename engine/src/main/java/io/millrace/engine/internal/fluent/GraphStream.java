package io.millrace.engine.internal.fluent;

import io.millrace.engine.FailurePolicy;
import io.millrace.engine.KeyedStream;
import io.millrace.engine.RowStream;
import io.millrace.engine.Sink;
import io.millrace.engine.internal.graph.BadRowSpec;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.Provenance;
import io.millrace.engine.internal.graph.ResultLineage;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.operators.AsyncMapper;
import io.millrace.operators.RowFlatMapper;
import io.millrace.operators.RowMapper;
import io.millrace.operators.RowPredicate;
import io.millrace.operators.Rule;
import io.millrace.operators.Window;
import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.UsersCallback;
import io.millrace.operators.internal.descriptor.ResultOrigin;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.operators.internal.spec.FilterSpec;
import io.millrace.operators.internal.spec.FlatMapSpec;
import io.millrace.operators.internal.spec.MapSpec;
import io.millrace.operators.internal.spec.PeersSpec;
import io.millrace.operators.internal.spec.RetimeSpec;
import io.millrace.operators.internal.spec.RulesSpec;
import io.millrace.operators.internal.spec.TakeSpec;
import io.millrace.operators.internal.spec.TimeShiftSpec;
import io.millrace.row.Field;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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
        return noting(Provenance::named);
    }

    /** Adds to what is known of the step that gives this stream. */
    public GraphStream noting(UnaryOperator<Provenance> change) {
        node.provenance(change.apply(node.provenance()));
        return this;
    }

    @Override
    public GraphStream filter(RowPredicate predicate) {
        graph.note(predicate, "predicate");
        return filter("filter", "filter", () -> predicate);
    }

    /** A filter whose name starts with {@code kind}, and that plans and journals know as {@code detail}. */
    public GraphStream filter(String kind, String detail, Supplier<RowPredicate> predicate) {
        return then(
                kind,
                () -> new OperatorNode.Step(
                        schema(), detail, new StepWork.Stateless(new FilterSpec(detail, predicate))));
    }

    @Override
    public GraphStream map(Schema output, RowMapper mapper) {
        graph.note(mapper, "mapper");
        return map("map", "map", output, () -> mapper);
    }

    /** A map whose name starts with {@code kind}, and that plans and journals know as {@code detail}. */
    public GraphStream map(String kind, String detail, Schema output, Supplier<RowMapper> mapper) {
        return then(
                kind,
                () -> new OperatorNode.Step(
                        output, detail, new StepWork.Stateless(new MapSpec(detail, output, mapper))));
    }

    @Override
    public GraphStream flatMap(Schema output, RowFlatMapper mapper) {
        return flatMap("flat-map", output, mapper, null);
    }

    @Override
    public GraphStream process(Schema output, RowFlatMapper function, FailurePolicy policy) {
        return flatMap("process", output, function, (BadRowSpec) policy);
    }

    @Override
    public RowStream mapAsync(Schema output, AsyncMapper mapper, int maxInFlight, Duration timeout) {
        graph.note(mapper, "mapper");
        return then("map-async", () -> {
            if (maxInFlight < 1 || maxInFlight > StepWork.Async.MAX_IN_FLIGHT) {
                throw new IllegalArgumentException("the bound on calls in flight is " + maxInFlight + ": give 1 to "
                        + StepWork.Async.MAX_IN_FLIGHT);
            }
            return new OperatorNode.Step(
                    output,
                    "up to " + maxInFlight + " calls at once, each within " + Durations.spell(timeout),
                    Set.of(Node.Trait.CALLED),
                    null,
                    new StepWork.Async(mapper, maxInFlight, Durations.positiveNs("the timeout", timeout)));
        });
    }

    @Override
    public RowStream rateLimit(double rowsPerSecond) {
        return then("rate-limit", () -> {
            StepWork.Pace.checkRate(rowsPerSecond);
            return new OperatorNode.Step(
                    schema(),
                    "at most "
                            + BigDecimal.valueOf(rowsPerSecond)
                                    .stripTrailingZeros()
                                    .toPlainString() + " rows a second",
                    new StepWork.Pace(rowsPerSecond));
        });
    }

    @Override
    public RowStream parallelism(int threads) {
        return Graph.checked(node.name(), () -> {
            if (!(node instanceof OperatorNode step
                    && step.work() instanceof StepWork.Stateless work
                    && !(work.spec() instanceof RulesSpec))) {
                throw new IllegalArgumentException(
                        "parallelism is for a filter, map, flatMap, peek or process that has no key: put it after one, or use keyBy(...).partitions(n)");
            }
            step.spreadOver(threads);
            return this;
        });
    }

    @Override
    public RowStream stage() {
        return then("stage", () -> new OperatorNode.Step(schema(), "start of a stage", new StepWork.Exchange()));
    }

    @Override
    public GraphStream peek(Consumer<Row> observer) {
        graph.note(observer, "observer");
        return filter("peek", "peek", () -> (RowPredicate & UsersCallback) row -> {
            observer.accept(row);
            return true;
        });
    }

    @Override
    public GraphStream commitWhen(RowPredicate condition, String... guarded) {
        return GraphCommit.ofNames(this, condition, List.of(guarded));
    }

    @Override
    public GraphStream rules(String field, List<Rule> rules) {
        return GraphRules.ofJava(this, field, List.copyOf(rules));
    }

    /** Makes the steps since an earlier stream of this one's a statement, in which a row that is bad for one leaves no trace in any. */
    public GraphStream asStatementSince(Node start) {
        Object statement = new Object();
        for (Node step = node;
                step != start && step instanceof OperatorNode own;
                step = step.upstream().get(0)) {
            own.joinStatement(statement);
        }
        return this;
    }

    /** Says whether the step that gives this stream can find a row bad. */
    public GraphStream failing(boolean canFail) {
        if (!canFail) {
            ((OperatorNode) node).neverFails();
        }
        return this;
    }

    @Override
    public GraphStream take(long rows) {
        return then("take", () -> {
            if (rows < 1) {
                throw new IllegalArgumentException("the number of rows is " + rows + ": give at least 1");
            }
            return new OperatorNode.Step(schema(), "take " + rows, new StepWork.Ending(new TakeSpec(rows)));
        });
    }

    @Override
    public GraphStream union(RowStream... others) {
        return new GraphStream(
                graph,
                graph.addUnion(Stream.concat(Stream.of(this), Arrays.stream(others))
                        .map(stream -> of(stream).node)
                        .toList()));
    }

    @Override
    public GraphKeyedStream keyBy(String... fields) {
        return new GraphKeyedStream(this, Graph.checked("keyBy", () -> keyNames(fields)));
    }

    @Override
    public KeyedStream keyBy(Schema key, BiConsumer<Row, RowWriter> function) {
        graph.note(function, "function");
        Schema output = Graph.checked("keyBy", () -> KeyAppender.output(schema(), key));
        return map("key", "key by a function", output, () -> new KeyAppender(schema(), key, function))
                .keyBy(key.fields().stream().map(Field::name).toArray(String[]::new));
    }

    @Override
    public GraphWindow window(Window window) {
        return keyBy().window(window);
    }

    @Override
    public void to(Sink sink) {
        to(graph.freeName("sink"), sink);
    }

    @Override
    public void to(String name, Sink sink) {
        graph.addSink(name, GraphChanges.forSink(this, name, Objects.requireNonNull(sink, "sink")).node, sink);
    }

    @Override
    public void reply() {
        graph.addReply(node);
    }

    public GraphStream flatMap(
            String kind, String detail, Schema output, Supplier<RowFlatMapper> mapper, @Nullable BadRowSpec policy) {
        return then(
                kind,
                () -> new OperatorNode.Step(
                        output,
                        detail,
                        Set.of(Node.Trait.MULTIPLIED),
                        policy,
                        new StepWork.Stateless(new FlatMapSpec(detail, output, mapper))));
    }

    /** Gives these fields of each row the values that the last row of its key and time has. A reorder buffer has to await ties for it. */
    public GraphStream withResultsOfPeers(KeySelector keying, List<Column> results) {
        PeersSpec spec = new PeersSpec(schema(), keying, results);
        return then("peers", () -> new OperatorNode.Step(schema(), spec.definition(), new StepWork.Serial(spec)));
    }

    /** The same rows, later by a length that may be negative. */
    public GraphStream shift(Duration by) {
        return then("shift", () -> {
            long byNs = Durations.signedNs("the shift", by);
            return new OperatorNode.Step(
                    schema(), "later by " + Durations.spell(by), new StepWork.Stateless(new TimeShiftSpec(byNs)));
        });
    }

    /** Whether any of its rows come of running results. */
    public boolean hasResults() {
        return new ResultLineage(node).hasResults();
    }

    /** The same rows, each at a time that is computed from it. See {@link RetimeSpec}. */
    public GraphStream retime(String detail, Supplier<? extends ToLongFunction<Row>> times) {
        return then(
                "time",
                () -> new OperatorNode.Step(
                        schema(),
                        detail,
                        Set.of(Node.Trait.RETIMED),
                        null,
                        new StepWork.Stateless(new RetimeSpec(detail, times))));
    }

    /** Whether these are running results, each of which an aggregate can put in the place of its key's last. */
    public boolean replacesResults() {
        return new ResultLineage(node).canReplace();
    }

    /** Says that the step which gives this stream gives running results, by these keys, which it forgets after this time to live. */
    public GraphStream givingResults(KeySelector keys, long ttlNs) {
        ((OperatorNode) node).giveResults(new ResultOrigin.Running(keys, ttlNs));
        return this;
    }

    /** Says that the keyed step which gives this stream answers each row at once, so that a running result is still one after it. */
    public GraphStream passingResults() {
        ((OperatorNode) node).passResults();
        return this;
    }

    GraphStream then(String kind, Supplier<OperatorNode.Step> step) {
        return new GraphStream(graph, graph.addOperator(kind, List.of(node), step));
    }

    /** Sends the late rows of the step that gives this stream to a sink, if there is one. */
    GraphStream withLateSink(@Nullable Sink lateRows) {
        if (lateRows != null) {
            graph.addLateSink((OperatorNode) node, 0, lateRows);
        }
        return this;
    }

    private GraphStream flatMap(String kind, Schema output, RowFlatMapper mapper, @Nullable BadRowSpec policy) {
        graph.note(mapper, "mapper");
        return flatMap(kind, kind, output, () -> mapper, policy);
    }

    private List<String> keyNames(String... fields) {
        List<String> names =
                Arrays.stream(fields).map(field -> schema().field(field).name()).toList();
        if (Set.copyOf(names).size() < names.size()) {
            throw new IllegalArgumentException("the key fields are " + names + ": name each once");
        }
        return names;
    }
}
