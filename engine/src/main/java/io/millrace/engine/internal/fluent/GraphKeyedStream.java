package io.millrace.engine.internal.fluent;

import io.millrace.engine.KeyedStream;
import io.millrace.engine.RowStream;
import io.millrace.engine.Sink;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.ResultLineage;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.graph.WindowUnions;
import io.millrace.operators.Aggregate;
import io.millrace.operators.Aggregates;
import io.millrace.operators.KeyedFunction;
import io.millrace.operators.Reducer;
import io.millrace.operators.RowMapper;
import io.millrace.operators.RowPattern;
import io.millrace.operators.State;
import io.millrace.operators.Window;
import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.aggregate.AggregateSpec;
import io.millrace.operators.internal.aggregate.Grouping;
import io.millrace.operators.internal.aggregate.UserComputations;
import io.millrace.operators.internal.automaton.PatternDefinition;
import io.millrace.operators.internal.automaton.RowPatternSpec;
import io.millrace.operators.internal.descriptor.ChangeFields;
import io.millrace.operators.internal.descriptor.GridWindow;
import io.millrace.operators.internal.descriptor.GroupChanges;
import io.millrace.operators.internal.descriptor.ResultOrigin;
import io.millrace.operators.internal.descriptor.StateDescriptor;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.operators.internal.keyedstate.StateTtl;
import io.millrace.operators.internal.spec.AnalyticSpec;
import io.millrace.operators.internal.spec.DeduplicateSpec;
import io.millrace.operators.internal.spec.FillSpec;
import io.millrace.operators.internal.spec.IntervalJoinSpec;
import io.millrace.operators.internal.spec.KeyedSpec;
import io.millrace.operators.internal.spec.LookBackSpec;
import io.millrace.operators.internal.spec.LookupJoinSpec;
import io.millrace.operators.internal.spec.PatternSpec;
import io.millrace.operators.internal.spec.ProcessSpec;
import io.millrace.operators.internal.spec.ReorderSpec;
import io.millrace.operators.internal.spec.ReplacingSpec;
import io.millrace.operators.internal.spec.ReplacingSpec.Front;
import io.millrace.operators.internal.spec.RunningSpec;
import io.millrace.row.LongField;
import io.millrace.row.Schema;
import io.millrace.row.internal.RowText;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A stream and its key fields. */
public record GraphKeyedStream(
        GraphStream stream,
        List<String> keys,
        int partitions,
        @Nullable Duration ttl) implements KeyedStream {
    GraphKeyedStream(GraphStream stream, List<String> keys) {
        this(stream, keys, 1, null);
    }

    @Override
    public Schema schema() {
        return stream.schema();
    }

    @Override
    public GraphKeyedStream partitions(int count) {
        return new GraphKeyedStream(
                stream,
                keys,
                Graph.checked("keyBy", () -> StepWork.checkWorkers("the number of partitions", count)),
                ttl);
    }

    @Override
    public GraphKeyedStream stateTtl(Duration timeToLive) {
        return new GraphKeyedStream(stream, keys, partitions, Objects.requireNonNull(timeToLive, "timeToLive"));
    }

    @Override
    public GraphWindow window(Window window) {
        return new GraphWindow(this, Objects.requireNonNull(window, "window"), null, Duration.ZERO);
    }

    @Override
    public GraphLookBack lookBack() {
        return new GraphLookBack(this, null, LookBackSpec.DEFAULT_LATENESS);
    }

    @Override
    public RowStream aggregate(Aggregate... aggregates) {
        return grouped("aggregate", grouping(aggregates));
    }

    @Override
    public RowStream reduce(Schema accumulator, Reducer reducer) {
        stream.graph().note(reducer, "reducer");
        return grouped("reduce", grouping(new UserComputations.Reduce(accumulator, reducer, false).spec()));
    }

    @Override
    public RowStream process(Schema output, KeyedFunction function, State<?>... states) {
        if (WindowUnions.leadTo(stream.node())) {
            return new GraphKeyedStream(inOrderOfTime(List.of(), false), keys, partitions, ttl)
                    .process(output, function, states);
        }
        stream.graph().note(function, "function");
        return stream.then("process", () -> {
            stream.node().requireNotRevised();
            List<String> names = Arrays.stream(states).map(State::name).toList();
            if (Set.copyOf(names).size() < names.size()) {
                throw new IllegalArgumentException("the states are named " + names + ": give each a name of its own");
            }
            return new OperatorNode.Step(
                    output,
                    "keyed function" + describe(keys)
                            + (names.isEmpty() ? "" : ", keeping " + String.join(", ", names)),
                    Set.of(Node.Trait.DELAYED, Node.Trait.MULTIPLIED, Node.Trait.TIMERS),
                    null,
                    work(new ProcessSpec(
                            keying(),
                            output,
                            () -> function,
                            specsOf(List.of(states)),
                            ttlNs(),
                            function.usesClock(),
                            null,
                            "")));
        });
    }

    /** Journals store the text as part of the step's signature, so it is never reworded. */
    public GraphStream process(CompiledProcess step, String text) {
        return process(step, text, Set.of());
    }

    /** Adds a running top-N, whose last field is the rank, and gives its results. */
    public GraphStream ranking(CompiledProcess step, String text, List<String> held, boolean hasSeveralRanks) {
        GraphStream all = holding(
                step,
                text,
                held,
                hasSeveralRanks ? Set.of(Node.Trait.DISPLACED, Node.Trait.MULTIPLIED) : Set.of(Node.Trait.DISPLACED));
        LongField rank =
                (LongField) step.output().fields().get(step.output().fields().size() - 1);
        List<String> names =
                Stream.concat(keys.stream(), Stream.of(rank.name())).toList();
        ((OperatorNode) all.node())
                .giveResults(new ResultOrigin.Ranked(new KeySelector(step.output(), names), ttlNs()));
        return ttl == null
                ? all
                : all.filter(
                        "ranked", "rows with a rank", () -> row -> ResultOrigin.Ranked.renewedBy(row.get(rank)) == 0);
    }

    /** Adds a compiled function that holds these fields of its rows, and gives its stream these traits. */
    public GraphStream holding(CompiledProcess step, String text, List<String> fields, Set<Node.Trait> traits) {
        return process(step, text, traits).noting(known -> known.reading(fields));
    }

    private GraphStream process(CompiledProcess step, String text, Set<Node.Trait> traits) {
        return stream.then(step.kind(), () -> {
            if (step.counts()) {
                stream.node().requireNotRevised();
            }
            return new OperatorNode.Step(
                    step.output(),
                    text + describe(keys),
                    ttl == null
                            ? traits
                            : Stream.concat(traits.stream(), Stream.of(Node.Trait.USES_TIME))
                                    .collect(Collectors.toSet()),
                    null,
                    work(new ProcessSpec(
                            keying(),
                            step.output(),
                            step.functions(),
                            specsOf(step.states()),
                            ttlNs(),
                            step.usesClock(),
                            text,
                            step.holds())));
        });
    }

    /** Adds a step that gives the stream's rows in order of time, whatever their keys. The steps after it need that within these keys. */
    public GraphStream inOrderOfTime(List<KeySelector> orderedKeys, boolean awaitsTies) {
        return stream.then("reorder", () -> {
            stream.node().requireNotRevised();
            boolean canBeUnordered =
                    stream.node().has(Node.Trait.DELAYED) || stream.node().has(Node.Trait.RETIMED);
            ReorderSpec spec = new ReorderSpec(schema(), canBeUnordered, awaitsTies, orderedKeys, ttlNs());
            // A timer's result that waited here could come out during a later row, and pass for its answer.
            Set<Node.Trait> traits = stream.node().has(Node.Trait.TIMERS)
                    ? Set.of(Node.Trait.USES_TIME, Node.Trait.DELAYED)
                    : Set.of(Node.Trait.USES_TIME);
            return new OperatorNode.Step(schema(), spec.definition(), traits, null, new StepWork.Keyed(spec, 1));
        });
    }

    /** Adds to these windows' results a row for each key in each later window that it has none in, until its time to live is over. */
    public GraphStream filled(GridWindow window, Supplier<RowMapper> fills, String text) {
        return stream.then("fill", () -> {
            stream.node().requireNotRevised();
            return new OperatorNode.Step(
                    schema(),
                    "empty windows filled with " + text + describe(keys),
                    new StepWork.Keyed(new FillSpec(window, keying(), fills, text, ttlNs()), 1));
        });
    }

    /** Adds a step of analytic functions, whose spec is made of these keys and their time to live. */
    public GraphStream analytic(String kind, BiFunction<KeySelector, Long, AnalyticSpec> specs) {
        return stream.then(kind, () -> {
            stream.node().requireNotRevised();
            AnalyticSpec spec = specs.apply(keying(), ttlNs());
            return new OperatorNode.Step(
                    spec.output(),
                    spec.text() + describe(keys),
                    ttl == null ? Set.of() : Set.of(Node.Trait.USES_TIME),
                    null,
                    work(spec));
        });
    }

    @Override
    public GraphStream deduplicate(Duration within) {
        return stream.then("deduplicate", () -> {
            refuseTtl("it frees its own state: leave stateTtl out");
            long withinNs = Durations.nonNegativeNs("the time within which a row is a duplicate", within);
            return new OperatorNode.Step(
                    schema(),
                    "deduplicate" + describe(keys) + " within " + Durations.spell(within),
                    Set.of(Node.Trait.USES_TIME),
                    null,
                    work(new DeduplicateSpec(keying(), withinNs)));
        });
    }

    @Override
    public RowStream deduplicate(Duration within, Sink lateRows) {
        return deduplicate(within).withLateSink(Objects.requireNonNull(lateRows, "lateRows"));
    }

    @Override
    public GraphStream match(RowPattern pattern) {
        RowPatternSpec spec = (RowPatternSpec) pattern;
        spec.usersCode().forEach(code -> stream.graph().note(code, "condition"));
        PatternDefinition definition = Graph.checked("match", () -> spec.over(schema(), keys));
        GraphStream ordered = stream.node().isTimed() ? inOrderOfTime(List.of(), false) : stream;
        return new GraphKeyedStream(ordered, keys, partitions, ttl).matching(definition, true);
    }

    @Override
    public RowStream match(RowPattern pattern, Sink lateRows) {
        return match(pattern).withLateSink(Objects.requireNonNull(lateRows, "lateRows"));
    }

    /** Adds a pattern's step to rows that are in order already. Its timeouts are to it what timers are to a keyed function. */
    public GraphStream matching(PatternDefinition pattern, boolean runsUsersCode) {
        return stream.then("match", () -> {
                    stream.node().requireNotRevised();
                    Set<Node.Trait> traits = EnumSet.of(Node.Trait.DELAYED, Node.Trait.MULTIPLIED);
                    if (pattern.obstacleToAnswering().isEmpty()) {
                        traits.add(Node.Trait.TIMERS);
                    }
                    PatternSpec spec = new PatternSpec(keying(), pattern, ttlNs(), runsUsersCode);
                    return new OperatorNode.Step(
                            pattern.output(), RowText.printable(spec.definition()), traits, null, work(spec));
                })
                .noting(known -> known.reading(pattern.kept()));
    }

    @Override
    public GraphJoins.Interval intervalJoin(KeyedStream right, Duration from, Duration to) {
        return new GraphJoins.Interval(
                join(right), from, to, () -> (leftRow, rightRow) -> true, "", IntervalJoinSpec.Filters.NONE, false);
    }

    @Override
    public GraphJoins.AsOf asOfJoin(KeyedStream right) {
        return new GraphJoins.AsOf(join(right), null, null);
    }

    @Override
    public GraphJoins.Lookup lookupJoin(KeyedStream table) {
        return new GraphJoins.Lookup(join(table), new LookupJoinSpec.Updates(row -> false, false));
    }

    KeySelector keying() {
        return new KeySelector(schema(), keys);
    }

    Grouping grouping(Aggregate... aggregates) {
        for (Aggregate aggregate : aggregates) {
            if (((AggregateSpec) aggregate).computation() instanceof UserComputations.Custom custom) {
                stream.graph().note(custom.function(), "aggregate");
            }
        }
        return new Grouping(
                schema(),
                keys,
                Arrays.stream(aggregates).map(AggregateSpec.class::cast).toList());
    }

    StepWork work(KeyedSpec spec) {
        return new StepWork.Keyed(spec, partitions);
    }

    long ttlNs() {
        return ttl == null ? StateTtl.FOREVER_NS : Durations.nonNegativeNs("the time to live", ttl);
    }

    void refuseTtl(String whyAndFix) {
        if (ttl != null) {
            throw new IllegalArgumentException(
                    "it has a time to live of " + Durations.spell(ttl) + ", but " + whyAndFix);
        }
    }

    /** The keys, the time to live and the aggregates, for a plan. */
    String describe(Grouping grouping) {
        return describe(grouping.keys())
                + grouping.aggregates().stream()
                        .map(aggregate -> ", " + aggregate)
                        .collect(Collectors.joining());
    }

    private String describe(List<String> fields) {
        return (fields.isEmpty() ? "" : " by " + String.join(", ", fields))
                + (ttl == null ? "" : ", state lives " + Durations.spell(ttl));
    }

    /**
     * Each group's result so far, by the grouping's own keys. A running result among its rows replaces its key's last.
     *
     * @param keepsRows whether each row goes on with the aggregates added
     * @param keysOfResults finds the key in a result, given their schema
     */
    public GraphStream grouped(
            String kind, Grouping grouping, boolean keepsRows, Function<Schema, KeySelector> keysOfResults) {
        ResultLineage lineage = new ResultLineage(stream.node());
        if (lineage.hasResults() && !grouping.aggregates().isEmpty()) {
            return replacing(kind, "running result", grouping, keepsRows ? Front.CAUSE : Front.KEY, lineage);
        }
        GraphStream results = running(kind, grouping, keepsRows);
        return results.givingResults(keysOfResults.apply(results.schema()), ttlNs());
    }

    /** Of {@linkplain GraphStream#replacesResults running results}, each that has a key which no other current one has. */
    public GraphStream distinctResults() {
        return replacing("distinct", "DISTINCT", grouping(), Front.CAUSE, new ResultLineage(stream.node()));
    }

    /** Of {@linkplain GraphStream#replacesResults running results}, a key's last current one as that changes, with their number added. */
    public GraphStream currentResults(String countName) {
        Grouping counting = grouping(Aggregates.count().as(countName));
        return replacing("current", "last row", counting, Front.LAST_ROW, new ResultLineage(stream.node()));
    }

    /** Of running results, the insert, update or delete of each key's last current one or, with no key, of each one. */
    GraphStream changes(String kind, ResultLineage lineage) {
        return replacing(kind, "inserts, updates and deletes", grouping(), Front.CHANGE, lineage);
    }

    /** Like {@link #grouped}, but every row counts, and no result replaces another. */
    public GraphStream running(String kind, Grouping grouping, boolean keepsRows) {
        return stream.then(kind, () -> {
            stream.node().requireNotRevised();
            if (grouping.aggregates().isEmpty()) {
                throw new IllegalArgumentException("it has no aggregate: give one, such as count()");
            }
            long ttlNs = ttlNs();
            return new OperatorNode.Step(
                    keepsRows ? grouping.outputAfter(schema()) : grouping.runningOutput(),
                    "running result" + describe(grouping),
                    ttl == null ? Set.of() : Set.of(Node.Trait.USES_TIME),
                    null,
                    work(new RunningSpec(grouping, keepsRows ? schema() : null, ttlNs)));
        });
    }

    private GraphStream grouped(String kind, Grouping grouping) {
        return grouped(kind, grouping, false, output -> new KeySelector(output, keys));
    }

    /** One row can change several groups, and has to change all or none. So one thread has them all. */
    private GraphStream replacing(String kind, String text, Grouping grouping, Front front, ResultLineage lineage) {
        GraphStream results = stream.then(kind, () -> {
            stream.node().requireNotRevised();
            lineage.requireNoObstacle();
            Schema output = switch (front) {
                case KEY -> grouping.runningOutput();
                case CHANGE -> ChangeFields.withResultKind(schema());
                case CAUSE, LAST_ROW -> grouping.outputAfter(schema());
            };
            return new OperatorNode.Step(
                    output,
                    text + describe(grouping) + ", over each key's current result",
                    ttl == null ? Set.of() : Set.of(Node.Trait.USES_TIME),
                    null,
                    new StepWork.Keyed(
                            new ReplacingSpec(grouping, schema(), front, output, ttlNs(), lineage.origins()), 1));
        });
        OperatorNode step = (OperatorNode) results.node();
        step.listen(lineage.subscriptions());
        step.giveResults(new ResultOrigin.Replacing(GroupChanges.schemaOf(grouping.keyColumns())));
        return results;
    }

    private static List<StateDescriptor<?>> specsOf(List<State<?>> states) {
        return states.stream()
                .<StateDescriptor<?>>map(state -> (StateDescriptor<?>) state)
                .toList();
    }

    private JoinSettings join(KeyedStream right) {
        return new JoinSettings(this, (GraphKeyedStream) right);
    }
}
