package io.millrace.engine.internal.fluent;

import io.millrace.engine.Join;
import io.millrace.engine.RowStream;
import io.millrace.engine.Sink;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.operators.RowCombiner;
import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.descriptor.JoinDescriptor;
import io.millrace.operators.internal.spec.JoinSpec;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * What all kinds of join have in common, until they are added to the graph.
 *
 * @param lateSinks none, or the left's and the right's
 */
public record JoinSettings(
        GraphKeyedStream left,
        GraphKeyedStream right,
        boolean keepsUnmatched,
        Duration lateness,
        List<Sink> lateSinks,
        JoinDescriptor.Kept kept) {
    JoinSettings(GraphKeyedStream left, GraphKeyedStream right) {
        this(left, right, false, Duration.ZERO, List.of(), JoinDescriptor.Kept.all(left.schema(), right.schema()));
    }

    JoinSettings keeping(JoinDescriptor.Kept fields) {
        return new JoinSettings(left, right, keepsUnmatched, lateness, lateSinks, fields);
    }

    JoinSettings withRight(GraphKeyedStream other) {
        return new JoinSettings(
                left,
                other,
                keepsUnmatched,
                lateness,
                lateSinks,
                JoinDescriptor.Kept.all(left.schema(), other.schema()));
    }

    JoinSettings keepingUnmatched() {
        return new JoinSettings(left, right, true, lateness, lateSinks, kept);
    }

    JoinSettings withLateness(Duration allowed) {
        return new JoinSettings(left, right, keepsUnmatched, allowed, lateSinks, kept);
    }

    JoinSettings withLateSinks(Sink ofLeft, Sink ofRight) {
        return new JoinSettings(left, right, keepsUnmatched, lateness, List.of(ofLeft, ofRight), kept);
    }

    /** Checks that the two streams can be joined by time, and returns the allowed lateness. */
    long checkTimed() {
        Node.requireOneKindOfTime(left.stream().node(), right.stream().node());
        return Durations.nonNegativeNs("the allowed lateness", lateness);
    }

    /** Adds the join. The traits and the spec are the kind's own. */
    GraphStream add(
            String kind,
            String detail,
            Set<Node.Trait> traits,
            Schema output,
            Supplier<RowCombiner> combiners,
            Function<JoinDescriptor, JoinSpec> specs) {
        Graph graph = left.stream().graph();

        List<Node> sides = List.of(left.stream().node(), right.stream().node());
        OperatorNode node = graph.addOperator(kind, sides, () -> {
            sides.forEach(Node::requireNotRevised);
            Stream.of(left, right)
                    .forEach(
                            side -> side.refuseTtl(
                                    "a join takes none from its streams: use stateTtl() of an as-of join, or deleteWhen() of a lookup"));
            JoinSpec spec = specs.apply(
                    new JoinDescriptor(left.keying(), right.keying(), keepsUnmatched, output, combiners, kept));
            String on = left.keys().isEmpty() ? "" : " on " + left.keys() + " = " + right.keys();
            return new OperatorNode.Step(
                    output,
                    (keepsUnmatched ? "left " : "")
                            + detail
                            + on
                            + (lateness.isZero() ? "" : ", late by up to " + Durations.spell(lateness)),
                    traits,
                    null,
                    new StepWork.Keyed(spec, partitions()));
        });
        for (int side = 0; side < lateSinks.size(); side++) {
            graph.addLateSink(node, side, lateSinks.get(side));
        }
        return new GraphStream(graph, node);
    }

    Supplier<RowCombiner> noted(RowCombiner combiner) {
        left.stream().graph().note(combiner, "combiner");
        return () -> combiner;
    }

    /** Both rows side by side. */
    RowStream combineWhole(Join<?> join) {
        Column[] ofLeft = Column.allOf(left.stream().schema());
        Column[] ofRight = Column.allOf(right.stream().schema());
        Schema output = Graph.checked("join", () -> {
            Schema.Builder both = Schema.builder();
            Arrays.stream(ofLeft).forEach(column -> both.field(column.name(), column.type()));
            Arrays.stream(ofRight)
                    .forEach(column -> both.field(
                            (left.stream().schema().find(column.name()).isPresent() ? "right_" : "") + column.name(),
                            column.type()));
            return both.build();
        });
        Column[] targets = Column.allOf(output);
        return join.combine(output, (leftRow, rightRow, out) -> {
            FlatRow.of(out).loadFirstFields(FlatRow.of(leftRow));
            for (int i = 0; i < ofRight.length; i++) {
                FlatRow.of(out).putFrom(targets[ofLeft.length + i], FlatRow.of(rightRow), ofRight[i]);
            }
        });
    }

    private int partitions() {
        if (Math.min(left.partitions(), right.partitions()) > 1 && left.partitions() != right.partitions()) {
            throw new IllegalArgumentException("the left stream has " + left.partitions() + " partitions and the right "
                    + right.partitions() + ": give the number on one side only");
        }
        return Math.max(left.partitions(), right.partitions());
    }
}
