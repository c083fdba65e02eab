package io.millrace.engine.internal.stage;

import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.Subscription;
import io.millrace.operators.internal.FanOut;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.spec.ReplacingSpec;
import io.millrace.operators.internal.transaction.Outcome;
import io.millrace.row.internal.FlatRow;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Connects one stage's steps to the later ones that {@linkplain Subscription listen} to them. */
record ListenerPorts(OperatorChain chain, List<Node> nodes, StageTransactions transactions) {
    /** A node's readers, between those who listen for its rows. */
    List<Operator> around(Node node, List<Operator> readers) {
        return Stream.of(
                        portsOf(node, Subscription.Kind.BEFORE_ROW),
                        readers,
                        ofRefusals(node),
                        portsOf(node, Subscription.Kind.ROW, Subscription.Kind.AFTER_ROW))
                .flatMap(List::stream)
                .toList();
    }

    Operator ofRejections(Node node) {
        return FanOut.of(portsOf(node, Subscription.Kind.REJECTION));
    }

    @Nullable
    Operator ofChanges(Node node) {
        List<Operator> ports = portsOf(node, Subscription.Kind.CHANGE);
        return ports.isEmpty() ? null : FanOut.of(ports);
    }

    /** In the order of the graph, so that a listener has given its results before one above it hears that the row is over. */
    private List<Operator> portsOf(Node node, Subscription.Kind... kinds) {
        List<Operator> ports = new ArrayList<>();
        for (Node listener : nodes) {
            for (Subscription heard :
                    listener instanceof OperatorNode step ? step.subscriptions() : List.<Subscription>of()) {
                if (heard.from() == node && List.of(kinds).contains(heard.kind())) {
                    Operator port = chain.port(listener, heard.port());
                    boolean signals = heard.kind() != Subscription.Kind.ROW && heard.kind() != Subscription.Kind.CHANGE;
                    ports.add(signals ? new Signalling(FlatRow.allocate(Subscription.SIGNAL, 0), port, null) : port);
                }
            }
        }
        return ports;
    }

    /** A result that its step takes back must not replace its key's last in an aggregate over such results. */
    private List<Operator> ofRefusals(Node node) {
        Outcome outcome = transactions.outcomeOf(node);
        return outcome == null
                ? List.of()
                : nodes.stream()
                        .filter(listener -> listener instanceof OperatorNode step
                                && !transactions.isBeforeCommit(node, step)
                                && step.subscriptions().stream()
                                        .anyMatch(heard ->
                                                heard.from() == node && heard.kind() == Subscription.Kind.BEFORE_ROW))
                        .<Operator>map(listener -> new Signalling(
                                FlatRow.allocate(Subscription.SIGNAL, 0),
                                chain.port(listener, ReplacingSpec.REJECTIONS_PORT),
                                outcome))
                        .toList();
    }

    /** @param unlessKept null for a signal that every row gives */
    private record Signalling(
            FlatRow signal, Operator port, @Nullable Outcome unlessKept) implements Operator {
        @Override
        public void onRow(FlatRow row, long timeNs) {
            if (unlessKept == null || !unlessKept.isKept()) {
                port.onRow(signal, timeNs);
            }
        }

        @Override
        public void onWatermark(long watermarkNs, long silenceNs) {}

        @Override
        public boolean needsWatermarks() {
            return false;
        }
    }
}
