package io.millrace.engine.internal.tap;

import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.aggregate.UserComputations;
import io.millrace.operators.internal.spec.GroupingSpec;
import io.millrace.operators.internal.spec.OperatorSpec;
import io.millrace.operators.internal.spec.ProcessSpec;
import io.millrace.operators.internal.spec.StatefulSpec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
    public void enable() {
        isEnabled = true;
    }

    public boolean isOn() {
        return isOn;
    }

    public void turnOn() {
        isOn = true;
    }

    public void turnOff() {
        isOn = false;
    }

    /** By port, the digests of what a step takes and, if it runs a user's code on its state, of what it gives. */
    public Map<Integer, StreamDigest> digestsOf(Node step) {
        return digests.getOrDefault(step, Map.of());
    }

    /** One of a step's ports, behind a tap if the step has state. */
    public Operator before(Node node, int port, Host host, Operator operator) {
        return isEnabled && node instanceof OperatorNode step && specOf(node) instanceof StatefulSpec spec
                ? digesting(node, port, FieldsRead.at(step, spec, port), host, operator)
                : operator;
    }

    /** A step's readers, behind a tap if the same rows may give it another state. */
    public Operator after(Node node, Host host, Operator readers) {
        return isEnabled && runsUsersCode(specOf(node))
                ? digesting(node, OUTPUT, List.of(FieldsRead.allOf(node.schema())), host, readers)
                : readers;
    }

    /** Null for a node that is no operator. */
    public static @Nullable OperatorSpec specOf(Node node) {
        return node instanceof OperatorNode step && step.work() instanceof StepWork.ByOperator work
                ? work.spec()
                : null;
    }

    /** Whether a step's state is computed by code that its signature says nothing of. */
    public static boolean runsUsersCode(@Nullable OperatorSpec spec) {
        return (spec instanceof ProcessSpec process && process.text() == null)
                || (spec instanceof GroupingSpec own
                        && own.grouping().aggregates().stream()
                                .anyMatch(aggregate -> UserComputations.isOne(aggregate.computation())));
    }

    private Operator digesting(Node node, int port, List<FieldsRead> read, Host host, Operator next) {
        StreamDigest digest = digests.computeIfAbsent(node, unused -> new HashMap<>())
                .computeIfAbsent(port, unused -> new StreamDigest(read, host.sequence));
        host.atCheckpoint.add(digest::clear);
        return RowTap.of(this, node, port, digest, next);
    }
}
