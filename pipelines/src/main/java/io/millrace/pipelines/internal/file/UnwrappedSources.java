package io.millrace.pipelines.internal.file;

import io.millrace.pipelines.internal.document.Problem;
import io.millrace.pipelines.internal.document.SourcedText;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.FlowNode;
import io.millrace.pipelines.internal.flow.FlowNode.Kind;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.pipelines.internal.flow.ProblemCollector;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Decides what TypeStream's sources of change events give. There, each insert and update is an event, and a delete is dropped. That stands where some
 * node counts events or writes them out. Elsewhere the source is a table's changes, which views, lookups and keyed sinks follow.
 */
final class UnwrappedSources {
    private UnwrappedSources() {}

    /** The nodes are each after their inputs. */
    static List<FlowNode> settle(List<FlowNode> nodes, ProblemCollector problems) {
        Flow flow = new Flow("", nodes, NodeSettings.NONE);
        for (FlowNode sink : nodes) {
            sink.settings()
                    .text(TypeStreamNodes.TAKES_DELETES)
                    .filter(unused -> flow.sourcesOf(sink).stream().noneMatch(UnwrappedSources::isOne))
                    .ifPresent(
                            asked -> problems.add(
                                    sink.name(),
                                    "behaviorOnNullValues",
                                    new ValidationException(
                                            asked,
                                            "behaviorOnNullValues DELETE needs a table's changes: read a postgresSource or a kafkaSource with unwrapCdc, or give IGNORE")));
        }
        return nodes.stream()
                .map(node -> isOne(node) ? settle(node, readersOf(node, nodes), problems) : node)
                .toList();
    }

    private static boolean isOne(FlowNode node) {
        return node.settings().has(FlowNode.SKIPS_DELETES);
    }

    private static FlowNode settle(FlowNode source, List<FlowNode> readers, ProblemCollector problems) {
        Optional<FlowNode> ofEvents =
                readers.stream().filter(UnwrappedSources::takesEvents).findFirst();
        if (ofEvents.isEmpty()) {
            return source;
        }
        String message = Span.quote(source.name()) + " passes on no delete, since "
                + Span.quote(ofEvents.get().name())
                + " takes its inserts and updates as events: to follow deletes, give this node a source of its own";
        for (FlowNode reader : readers) {
            if (reader.settings().has(TypeStreamNodes.TAKES_DELETES)) {
                problems.add(Problem.Level.ERROR, reader, "", message);
            } else if ((reader.kind() == Kind.VIEW || reader.kind() == Kind.SINK) && !takesEvents(reader)) {
                problems.add(Problem.Level.WARNING, reader, "", message);
            }
        }
        SourcedText path = source.settings().text("path").orElseThrow();
        return new FlowNode(
                source.id(),
                source.kind(),
                source.settings().with("path", TypeStreamNodes.withParameter(path, "changes=log")),
                source.inputs());
    }

    /** A lookup only looks into its right side. */
    private static List<FlowNode> readersOf(FlowNode source, List<FlowNode> nodes) {
        Set<String> reached = new HashSet<>(Set.of(source.name()));
        List<FlowNode> readers = new ArrayList<>();
        for (FlowNode node : nodes) {
            if (!Collections.disjoint(reached, looksUp(node) ? node.inputs().subList(0, 1) : node.inputs())) {
                reached.add(node.name());
                readers.add(node);
            }
        }
        return readers;
    }

    private static boolean takesEvents(FlowNode node) {
        return switch (node.kind()) {
            case WINDOW, MATCH, SQL -> true;
            case JOIN -> !looksUp(node);
            case VIEW -> node.settings().flag("enableWindowing");
            case SINK -> !followsDeletes(node.settings());
            default -> false;
        };
    }

    private static boolean followsDeletes(NodeSettings sink) {
        return sink.has("key")
                && sink.value("mode").orElse("upsert").equals("upsert")
                && !sink.has(TypeStreamNodes.IGNORES_DELETES);
    }

    private static boolean looksUp(FlowNode node) {
        return node.kind() == Kind.JOIN && node.settings().is("type", "lookup");
    }
}
