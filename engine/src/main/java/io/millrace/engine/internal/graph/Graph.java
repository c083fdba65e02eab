package io.millrace.engine.internal.graph;

import io.millrace.engine.FailurePolicy;
import io.millrace.engine.InvalidPipelineException;
import io.millrace.engine.Sink;
import io.millrace.engine.Source;
import io.millrace.engine.internal.adapt.ObjectSink;
import io.millrace.engine.internal.time.TimeFormula;
import io.millrace.engine.internal.time.TimeSpec;
import io.millrace.engine.tooling.PipelineGraph;
import io.millrace.engine.tooling.PipelineStep;
import io.millrace.engine.tooling.ReferenceFile;
import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.spec.PatternSpec;
import io.millrace.operators.internal.spec.ProbeSpec;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The steps of one pipeline, each after those that it reads. A node gets its schema as it is added, so a graph never holds a
 * step that makes no sense.
 */
public final class Graph implements PipelineGraph {
    /** Fused operators call each other, so this also bounds the depth of the stack. */
    public static final int MAX_NODES = 500;

    private final String name;
    private final List<Node> nodes = new ArrayList<>();
    private final List<String> queries = new ArrayList<>();
    private final List<Class<?>> functions = new ArrayList<>();
    private final List<ReferenceFile> files = new ArrayList<>();
    private final PipelineKey maskKey = new PipelineKey();
    private String label = "";
    private @Nullable BadRowSpec badRows;
    private long requestsKeptNs;
    private boolean sourcesTaken;
    private CodeVersion.Replanner replanner = recorded -> List.of();

    public Graph(String name) {
        this.name = name;
    }

    public String name() {
        return name;
    }

    public PipelineKey maskKey() {
        return maskKey;
    }

    public BadRowSpec badRows() {
        if (badRows != null) {
            return badRows;
        }
        return replies() ? BadRowSpec.REPLYING : BadRowSpec.FAIL;
    }

    public boolean replies() {
        return nodes.stream().anyMatch(node -> node instanceof SinkNode end && end.sink() == null);
    }

    /** 0 if its checks take no request id. */
    public long requestsKeptNs() {
        return requestsKeptNs;
    }

    public void rememberRequests(Duration length) {
        requestsKeptNs = checked("rememberRequests", () -> Durations.positiveNs("the time", length));
    }

    /** Every node, with those that carry dead letters at the end. */
    public List<Node> nodes() {
        List<Node> all = new ArrayList<>(nodes);
        Sink deadLetters = badRows().deadLetters();
        if (deadLetters != null) {
            SideNode side = new SideNode(freeName("bad"), FailurePolicy.DEAD_LETTER, SideNode.Kind.BAD, null);
            all.add(side);
            all.add(new SinkNode(freeName("dead-letters"), side, deadLetters));
        }
        return all;
    }

    @Override
    public List<Node> steps() {
        return nodes();
    }

    @Override
    public void discardRowsOf(PipelineStep step) {
        // A lambda would be one object for all, which an update takes for an open sink whose fields may not change.
        Sink discarding = new Sink() {
            @Override
            public void accept(Row row) {}
        };
        addSink(freeName("/end"), (Node) step, discarding);
    }

    @Override
    public void addProbe(PipelineStep input, Supplier<Probe> probes) {
        StepWork work = new StepWork.Stateless(new ProbeSpec(() -> new ProbeOperator(probes.get())));
        discardRowsOf(addOperator(
                "probe", List.of((Node) input), () -> new OperatorNode.Step(input.schema(), "probe", work)));
    }

    public CodeVersion code() {
        return new CodeVersion(label, List.copyOf(queries), List.copyOf(functions), referenceFiles(), replanner);
    }

    @Override
    public List<ReferenceFile> referenceFiles() {
        return List.copyOf(files);
    }

    /** Notes a file that results depend on. */
    public void noteFile(ReferenceFile file) {
        if (files.stream().noneMatch(known -> known.sha256().equals(file.sha256()))) {
            files.add(file);
        }
    }

    public void label(String newLabel) {
        label = newLabel;
    }

    /** Notes a query's text, and how to plan such a text that a journal has recorded. */
    public void noteQuery(String sql, CodeVersion.Replanner ofRecorded) {
        queries.add(sql);
        replanner = ofRecorded;
    }

    /** Adds steps, and then changes what is known of each. */
    public <T> T addNoting(UnaryOperator<Provenance> change, Supplier<T> steps) {
        int before = nodes.size();
        T result = steps.get();
        nodes.stream().skip(before).forEach(node -> node.provenance(change.apply(node.provenance())));
        return result;
    }

    /** Notes a user's function, which is not null, as part of the pipeline's code. */
    public void note(Object function, String parameter) {
        functions.add(Objects.requireNonNull(function, parameter).getClass());
    }

    public void onBadRow(BadRowSpec spec) {
        badRows = Objects.requireNonNull(spec, "policy");
    }

    public InputNode addInput(
            String inputName, Schema schema, @Nullable TimeSpec time, @Nullable Source source, boolean loadsFirst) {
        InputNode input = add(checked(inputName, () -> {
            Schema whole = schema.withKeptDigits();
            if (time != null) {
                time.check(whole);
            }
            return new InputNode(inputName, schema, time, source, loadsFirst, maskKey);
        }));
        Optional.ofNullable(time)
                .map(TimeSpec::formula)
                .map(TimeFormula::usersCode)
                .ifPresent(code -> note(code, "function"));
        return input;
    }

    /** Adds an operator. An {@link IllegalArgumentException} from the step becomes a refusal that names it. */
    public OperatorNode addOperator(String kind, List<Node> upstream, Supplier<OperatorNode.Step> step) {
        String nodeName = freeName(kind);
        requireOwn(nodeName, upstream);
        OperatorNode operator = add(new OperatorNode(
                nodeName, upstream, checked(nodeName, () -> ResultLineage.requireFit(upstream, step.get()))));
        BadRowSpec ownPolicy = operator.badRows();
        Sink deadLetters = ownPolicy == null ? null : ownPolicy.deadLetters();
        if (deadLetters != null) {
            addSink(
                    freeName("dead-letters"),
                    add(new SideNode(freeName("bad"), FailurePolicy.DEAD_LETTER, SideNode.Kind.BAD, operator)),
                    deadLetters);
        }
        return operator;
    }

    public UnionNode addUnion(List<Node> streams) {
        String nodeName = freeName("union");
        requireOwn(nodeName, streams);
        return add(checked(nodeName, () -> new UnionNode(nodeName, streams)));
    }

    public void addSink(String sinkName, Node upstream, Sink sink) {
        if (MarkedSink.of(sink).sink() instanceof ObjectSink objects) {
            checked(sinkName, () -> objects.codec().reader(upstream.schema()));
        }
        add(new SinkNode(sinkName, upstream, Objects.requireNonNull(sink, "sink")));
    }

    /** {@code input} is 1 for a join's right stream, and else 0. */
    public void addLateSink(OperatorNode operator, int input, Sink sink) {
        addLateSink(
                operator.upstream().get(input).schema(),
                List.of(new SideNode.Tap(input == 0 ? SideNode.Kind.LATE : SideNode.Kind.LATE_RIGHT, operator, null)),
                sink);
    }

    /** One sink for the late rows of several steps. */
    public void addLateSink(Schema schema, List<SideNode.Tap> taps, Sink sink) {
        addSink(freeName("late-rows"), add(new SideNode(freeName("late"), schema, taps)), sink);
    }

    /** Adds several steps or, if that throws, none; and then takes back the last {@code begun} nodes too. */
    public <T> T addAll(int begun, Supplier<T> steps) {
        Runnable undo = undoing(begun);
        try {
            return steps.get();
        } catch (RuntimeException e) {
            undo.run();
            throw e;
        }
    }

    /** Adds steps only to learn from that, and takes them back. */
    public void tryAdding(Runnable steps) {
        Runnable undo = undoing(0);
        try {
            steps.run();
        } finally {
            undo.run();
        }
    }

    private Runnable undoing(int begun) {
        List<List<?>> lists = List.of(nodes, queries, functions, files);
        List<Integer> sizes = List.of(nodes.size() - begun, queries.size(), functions.size(), files.size());
        return () -> {
            for (int i = 0; i < lists.size(); i++) {
                lists.get(i).subList(sizes.get(i), lists.get(i).size()).clear();
            }
        };
    }

    public void addReply(Node upstream) {
        if (upstream.answersHave(Node.Trait.DELAYED)) {
            Stream.concat(Stream.of(upstream), Transactions.upstreamOf(upstream).stream())
                    .forEach(Graph::requireNoLatePattern);
        }
        if (upstream.answersHave(Node.Trait.MULTIPLIED) && !upstream.answersHave(Node.Trait.DELAYED)) {
            throw new InvalidPipelineException("'" + upstream.name()
                    + "' can't reply, because one row can give it several, and a check has one answer: use to()");
        }
        if (upstream.answersHave(Node.Trait.DELAYED) || upstream.answersHave(Node.Trait.CALLED)) {
            throw new InvalidPipelineException(
                    "'" + upstream.name()
                            + "' can't reply, because its rows come later than the row being checked: reply before the window, timed join or mapAsync, or use to()");
        }
        add(new SinkNode(freeName("reply"), upstream, null));
    }

    public void rename(Node node, String newName) {
        if (!newName.equals(node.name())) {
            requireFree(newName);
            node.rename(newName);
        }
    }

    /** The kind itself, or else the first of kind-2, kind-3 and so on that no node bears. */
    public String freeName(String kind) {
        Set<String> taken = nodes.stream().map(Node::name).collect(Collectors.toSet());
        String candidate = kind;
        for (int number = 2; taken.contains(candidate); number++) {
            candidate = kind + "-" + number;
        }
        return candidate;
    }

    /** Notes that a job reads the sources, which can't be read twice. */
    public void takeSources() {
        if (sourcesTaken) {
            throw new InvalidPipelineException(
                    "pipeline '" + name + "' has already used its sources: build a new one, with new sources");
        }
        noteSourcesTaken();
    }

    public void noteSourcesTaken() {
        sourcesTaken = nodes.stream().anyMatch(node -> node instanceof InputNode input && input.source() != null);
    }

    public static <T> T checked(String stepName, Supplier<T> step) {
        try {
            return step.get();
        } catch (IllegalArgumentException e) {
            throw new InvalidPipelineException("'" + stepName + "': " + e.getMessage(), e);
        }
    }

    private <N extends Node> N add(N node) {
        requireFree(node.name());
        if (nodes.size() == MAX_NODES) {
            throw new InvalidPipelineException("'" + node.name() + "' is past the limit of " + MAX_NODES
                    + " steps: merge some, or split the pipeline");
        }
        nodes.add(node);
        return node;
    }

    private void requireOwn(String nodeName, List<Node> streams) {
        if (!nodes.containsAll(streams)) {
            throw new InvalidPipelineException(
                    "'" + nodeName + "': a stream comes from another pipeline than '" + name + "': build all in one");
        }
    }

    private void requireFree(String nodeName) {
        if (nodeName.isBlank()) {
            throw new InvalidPipelineException("a step's name is blank: give it one");
        }
        if (nodes.stream().anyMatch(node -> node.name().equals(nodeName))) {
            throw new InvalidPipelineException("two steps are named '" + nodeName
                    + "': rename one (a step with no name of its own is named after its kind)");
        }
    }

    /** An input hands a row, and then its watermark, to its readers in order. So the last reader hears of each when the others are done. */
    private record ProbeOperator(Probe probe) implements Operator {
        @Override
        public void onRow(FlatRow row, long timeNs) {
            probe.onRow();
        }

        @Override
        public void onWatermark(long watermarkNs, long silenceNs) {
            probe.onWatermark(silenceNs);
        }
    }

    private static void requireNoLatePattern(Node node) {
        if (StepWork.specOf(node) instanceof PatternSpec spec) {
            spec.pattern().obstacleToAnswering().ifPresent(obstacle -> {
                throw new InvalidPipelineException(
                        "the pattern of '" + node.name() + "' can't reply, because " + obstacle + "; or use to()");
            });
        }
    }
}
