package io.millrace.engine.internal.tap;

import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.StateWrites;
import io.millrace.operators.internal.aggregate.UserComputations;
import io.millrace.operators.internal.spec.FilterSpec;
import io.millrace.operators.internal.spec.GroupingSpec;
import io.millrace.operators.internal.spec.KeyedSpec;
import io.millrace.operators.internal.spec.OperatorSpec;
import io.millrace.operators.internal.spec.PatternSpec;
import io.millrace.operators.internal.spec.ProcessSpec;
import io.millrace.operators.internal.spec.StatefulSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The places in one version of a job at which an update looks at rows. They are made as the job is built, and only if it can be updated. While
 * they are on, each holds what has passed since the last checkpoint.
 */
public final class Taps {
    /** In place of a port, for the rows that a step gives. */
    private static final int OUTPUT = -1;

    private final Map<Node, Map<Integer, StreamDigest>> digests = new HashMap<>();
    private final Map<Node, Map<String, List<WriteDigest>>> writes = new HashMap<>();
    private final Map<Node, FilterTap> filters = new HashMap<>();
    private final Map<String, VerdictGate> gates = new HashMap<>();
    private final Map<String, VerdictLog> verdictsByGate = new HashMap<>();
    private final Set<Node> beforeState = new HashSet<>();
    private final AtomicBoolean isAtRest = new AtomicBoolean();
    private EarlierFilters earlier = EarlierFilters.NONE;
    private BiFunction<String, Operator, Operator> holds = (step, operator) -> operator;
    private boolean isEnabled;

    /** Not volatile, since the request for a checkpoint, or a pause, follows wherever it matters when a stage sees it. */
    private boolean isOn;

    /**
     * The stage that a tap is in.
     *
     * @param sequence that of the entry at hand
     * @param atCheckpoint what it runs when a checkpoint passes
     */
    public record Host(LongSupplier sequence, List<Runnable> atCheckpoint) {}

    /** Before the job is built. Without this it gets no taps. */
    public void enable(List<Node> nodes) {
        isEnabled = true;
        for (int i = nodes.size() - 1; i >= 0; i--) {
            Node node = nodes.get(i);
            if (beforeState.contains(node) || StepWork.specOf(node) instanceof StatefulSpec) {
                beforeState.addAll(node.upstream());
            }
        }
    }

    /** Before a version is built that plays in silence: turns the taps on, and has it filter so until they are turned off. */
    public void follow(EarlierFilters earlierFilters) {
        earlier = earlierFilters;
        isOn = true;
    }

    /** Before such a version is built: gives what a step's watermarks go through while the taps are on. Its rows never do. */
    public void holdBy(BiFunction<String, Operator, Operator> around) {
        holds = around;
    }

    public boolean isOn() {
        return isOn;
    }

    public void turnOn() {
        isOn = true;
    }

    public void turnOff() {
        isOn = false;
        earlier = EarlierFilters.NONE;
        for (FilterTap filter : filters.values()) {
            filter.endBypass();
        }
        for (VerdictGate gate : gates.values()) {
            gate.open();
        }
    }

    /** Says whether this version has played all that is in the journal, so that the next waits for no verdict. */
    public void atRest(boolean rests) {
        isAtRest.set(rests);
    }

    /** Tells what {@link #atRest} last said, and doesn't keep this version in memory. */
    public BooleanSupplier restTest() {
        return isAtRest::get;
    }

    /** For a filter before state that is on no worker. */
    public VerdictLog verdictsOf(Node filter) {
        return Objects.requireNonNull(filters.get(filter)).verdicts;
    }

    public Set<String> bypassed() {
        return earlier.bypassed();
    }

    /** See {@link EarlierFilters#shut}. */
    public Set<String> shut() {
        return earlier.shut();
    }

    /** What each gate has passed. */
    public Map<String, VerdictLog> verdictsByGate() {
        return verdictsByGate;
    }

    /** Whether each gate that it follows is there, and has had a verdict for every row. */
    public boolean hasAllVerdicts() {
        return gates.size() == earlier.gates().size() && gates.values().stream().noneMatch(VerdictGate::isLost);
    }

    /** Whether a step has had a row that this version's filters would have kept from it. */
    public boolean hasOverruled() {
        return gates.values().stream().anyMatch(VerdictGate::hasOverruled);
    }

    /** By port, the digests of what a step takes and, if it runs a user's code on its state, of what it gives. */
    public Map<Integer, StreamDigest> digestsOf(Node step) {
        return digests.getOrDefault(step, Map.of());
    }

    /** By the name of each part of a step's state that a user's code writes, a digest for each partition. */
    public Map<String, List<WriteDigest>> writesOf(Node step) {
        return writes.getOrDefault(step, Map.of());
    }

    /** One more of those; null for a step that needs none. */
    public @Nullable StateWrites newWrites(Node node, String part, List<Runnable> atCheckpoint) {
        if (!isEnabled || !runsUsersCode(StepWork.specOf(node)) || !(StepWork.specOf(node) instanceof KeyedSpec spec)) {
            return null;
        }
        WriteDigest digest = new WriteDigest(this, spec.keyings().get(0));
        writes.computeIfAbsent(node, unused -> new HashMap<>())
                .computeIfAbsent(part, unused -> new ArrayList<>())
                .add(digest);
        atCheckpoint.add(digest::clear);
        return digest;
    }

    /** One of a step's ports, behind a tap if the step has state. */
    public Operator before(Node node, int port, Host host, Operator operator) {
        if (!isEnabled
                || !(node instanceof OperatorNode step)
                || !(StepWork.specOf(node) instanceof StatefulSpec spec)) {
            return operator;
        }
        RowTap.Detour detour = earlier.shut().contains(node.name())
                ? (row, timeNs, next) -> {}
                : digestOf(node, port, FieldsRead.at(step, spec, port), host);
        return RowTap.of(this, node, port, detour, operator, holds.apply(node.name(), operator));
    }

    /** A step's readers, behind a tap if the same rows may give it another state. */
    public Operator after(Node node, Host host, Operator readers) {
        return isEnabled && runsUsersCode(StepWork.specOf(node))
                ? RowTap.of(
                        this,
                        node,
                        OUTPUT,
                        digestOf(node, OUTPUT, List.of(FieldsRead.allOf(node.schema())), host),
                        readers)
                : readers;
    }

    /** A step's operator, behind a tap if it is a filter before state. */
    public Operator around(Node node, Edge out, Host host, Operator operator) {
        if (!(StepWork.specOf(node) instanceof FilterSpec) || !beforeState.contains(node)) {
            return operator;
        }
        FilterTap filter = filterOf(node);
        host.atCheckpoint.add(filter.verdicts::clear);
        return RowTap.of(this, node, 0, filter.before(out, host.sequence), operator);
    }

    /** The way to one of a step's ports, behind a gate if other filters count there than this version's. */
    public Operator into(Node reader, int port, Host host, Operator way) {
        if (earlier.gates().isEmpty()) {
            return way;
        }
        Node from = reader.upstream().get(port);
        FilterTap bypassed = isBypassed(from) ? filterOf(from) : null;
        String key = EarlierFilters.keyOf(reader, port);
        List<VerdictLog> verdicts = earlier.gates().get(key);
        if (verdicts == null) {
            return bypassed == null || isBypassed(reader) ? way : RowTap.of(this, reader, port, bypassed.after(), way);
        }
        VerdictGate gate = new VerdictGate(verdicts, earlier.isComplete(), host.sequence, bypassed);
        gates.put(key, gate);
        verdictsByGate.put(key, gate.taken);
        return RowTap.of(this, reader, port, gate, way);
    }

    /** Whether a step's state is computed by code that its signature says nothing of. */
    public static boolean runsUsersCode(@Nullable OperatorSpec spec) {
        return (spec instanceof ProcessSpec process && process.text() == null)
                || (spec instanceof PatternSpec pattern && pattern.runsUsersCode())
                || (spec instanceof GroupingSpec own
                        && own.grouping().aggregates().stream()
                                .anyMatch(aggregate -> UserComputations.isOne(aggregate.computation())));
    }

    private StreamDigest digestOf(Node node, int port, List<FieldsRead> read, Host host) {
        StreamDigest digest = digests.computeIfAbsent(node, unused -> new HashMap<>())
                .computeIfAbsent(port, unused -> new StreamDigest(read, host.sequence));
        host.atCheckpoint.add(digest::clear);
        return digest;
    }

    private boolean isBypassed(Node node) {
        return earlier.bypassed().contains(node.name());
    }

    private FilterTap filterOf(Node node) {
        FilterTap filter = filters.get(node);
        if (filter == null) {
            Node from = node.upstream().get(0);
            filter = isBypassed(node) && StepWork.specOf(node) instanceof FilterSpec spec
                    ? new FilterTap(spec.predicates().get(), isBypassed(from) ? filterOf(from) : null)
                    : new FilterTap(null, null);
            filters.put(node, filter);
        }
        return filter;
    }
}
