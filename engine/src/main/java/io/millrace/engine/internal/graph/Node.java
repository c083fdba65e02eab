package io.millrace.engine.internal.graph;

import io.millrace.engine.internal.label.FieldLabels;
import io.millrace.engine.tooling.PipelineStep;
import io.millrace.operators.internal.codegen.StepCompiler;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** One step of a {@link Graph}. */
public abstract sealed class Node implements PipelineStep
        permits InputNode, OperatorNode, UnionNode, SideNode, SinkNode {
    /** What later steps have to know about a stream. A stream has every trait of those that it is made from. */
    public enum Trait {
        /** Its rows carry an event time, and not the time of their arrival. */
        EVENT_TIME,
        /** Its rows can come later than the input rows that cause them. */
        DELAYED,
        /** A result can come again, updated, and behind the watermark. */
        REVISED,
        /** It comes of a running top-N, whose rows later ones displace. */
        DISPLACED,
        /** It comes of a table's changes, so later rows update and delete earlier ones. */
        CHANGES,
        /** One input row can give several of its rows. */
        MULTIPLIED,
        /** A step that gives its rows at once reads their time. One that delays them always does. */
        USES_TIME,
        /** Its rows can be later than the input rows that they come from, and so out of order where those are not. */
        RETIMED,
        /** It comes of a keyed function, whose timers can give rows beside those that it gives at once. */
        TIMERS,
        /** Its rows wait for a call. */
        CALLED
    }

    private final List<Node> upstream;
    private final Schema schema;
    private final Set<Trait> traits = EnumSet.noneOf(Trait.class);
    /** The traits of the rows that a check can get, which are none of a timer's, and at most one of a keyed function's. */
    private final Set<Trait> answerTraits = EnumSet.noneOf(Trait.class);

    private final Set<Node> roots = new HashSet<>();
    private final StepCompiler compiler = new StepCompiler();
    private String name;
    private @Nullable NodeWatcher watcher;
    private Provenance provenance = Provenance.JAVA;
    private FieldLabels rowLabels = FieldLabels.NONE;
    private FieldLabels stateLabels = FieldLabels.NONE;

    Node(String name, List<Node> upstream, Schema schema, Set<Trait> ownTraits) {
        this(name, upstream, upstream, schema, ownTraits);
    }

    /** {@code givers} are those of the upstream nodes whose rows give this one's, unlike a lookup's table. */
    Node(String name, List<Node> upstream, List<Node> givers, Schema schema, Set<Trait> ownTraits) {
        this.name = name;
        this.upstream = upstream;
        this.schema = schema;
        traits.addAll(ownTraits);
        if (!ownTraits.contains(Trait.TIMERS)) {
            answerTraits.addAll(ownTraits);
        }
        for (Node node : givers) {
            traits.addAll(node.traits);
            answerTraits.addAll(node.answerTraits);
            if (!Collections.disjoint(roots, node.roots())) {
                traits.add(Trait.MULTIPLIED);
                answerTraits.add(Trait.MULTIPLIED);
            }
            roots.addAll(node.roots());
        }
    }

    @Override
    public final String name() {
        return name;
    }

    @Override
    public final List<Node> upstream() {
        return upstream;
    }

    @Override
    public final Schema schema() {
        return schema;
    }

    /** The schema of the rows that it takes at a port. */
    public Schema schemaAt(int port) {
        return upstream.get(port).schema();
    }

    /** Makes the classes of its hot path. */
    public final StepCompiler compiler() {
        return compiler;
    }

    @Override
    public final NodeWatcher watch(ObjLongConsumer<Row> added) {
        NodeWatcher earlier = watcher;
        watcher = new NodeWatcher(
                earlier == null
                        ? added
                        : (row, sequence) -> {
                            earlier.accept(row, sequence);
                            added.accept(row, sequence);
                        });
        return watcher;
    }

    public final @Nullable NodeWatcher watcher() {
        return watcher;
    }

    @Override
    public final Role role() {
        if (this instanceof OperatorNode step) {
            return step.work() instanceof StepWork.Keyed ? Role.KEYED_OPERATOR : Role.OPERATOR;
        }
        return this instanceof InputNode ? Role.INPUT : this instanceof SinkNode ? Role.SINK : Role.JUNCTION;
    }

    /** What its front end knows of it. */
    public final Provenance provenance() {
        return provenance;
    }

    public final void provenance(Provenance known) {
        provenance = known;
    }

    /** For the fields of the rows that it gives. */
    public final FieldLabels rowLabels() {
        return rowLabels;
    }

    /** For its keys, its states, and their fields. */
    public final FieldLabels stateLabels() {
        return stateLabels;
    }

    public final void label(FieldLabels ofRows, FieldLabels ofState) {
        rowLabels = ofRows;
        stateLabels = ofState;
    }

    public final boolean has(Trait trait) {
        return traits.contains(trait);
    }

    final boolean answersHave(Trait trait) {
        return answerTraits.contains(trait);
    }

    /** Whether its rows carry an event time. */
    public final boolean isTimed() {
        return has(Trait.EVENT_TIME);
    }

    /** The inputs that its rows come from. */
    public final Set<Node> roots() {
        return upstream.isEmpty() ? Set.of(this) : roots;
    }

    public static void requireOneKindOfTime(Node one, Node other) {
        if (one.isTimed() != other.isTimed()) {
            throw new IllegalArgumentException("only one of '" + one.name() + "' and '" + other.name()
                    + "' has event time: give both inputs an EventTime, or neither");
        }
    }

    public final void requireNotRevised() {
        if (has(Trait.REVISED)) {
            throw new IllegalArgumentException(
                    "the rows of '" + name
                            + "' come from a window that may fire again, and would be counted twice: leave out that window's allowed lateness");
        }
    }

    final void rename(String newName) {
        name = newName;
    }
}
