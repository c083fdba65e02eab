package io.millrace.server.internal.versions;

import io.millrace.pipelines.internal.flow.FlowNode;
import io.millrace.pipelines.internal.flow.FlowNode.Kind;
import io.millrace.query.internal.syntax.Span;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * Which node of a pipeline's new version goes on from which of the old.
 *
 * @param renames by their old ids, the new ones of the nodes that have another
 */
public record NodeMatch(PlacedFlow old, PlacedFlow next, Map<String, String> renames) {
    /** Beside the stated renames, it finds each source that is the only one to read what one that is gone did, and each sink likewise. */
    public static NodeMatch of(PlacedFlow old, PlacedFlow next, Map<String, String> stated) {
        Map<String, String> renames = new TreeMap<>(stated);
        // Sources that keep their ids and trade their paths read something else, which is no rename.
        pair(
                old.streams().stream()
                        .filter(source -> next.flow().node(source.name()).isEmpty())
                        .toList(),
                old::readingOf,
                next.streams().stream()
                        .filter(source -> old.flow().node(source.name()).isEmpty())
                        .toList(),
                next::readingOf,
                renames);
        pair(
                old.flow().nodesOf(Kind.SINK),
                sink -> old.targetOf(sink.settings()),
                next.flow().nodesOf(Kind.SINK),
                sink -> next.targetOf(sink.settings()),
                renames);
        renames.entrySet().removeIf(rename -> rename.getKey().equals(rename.getValue()));
        return new NodeMatch(old, next, renames);
    }

    public static String oldIdOf(String id, Map<String, String> renames) {
        return renames.entrySet().stream()
                .filter(rename -> rename.getValue().equals(id))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(id);
    }

    /** Whether a source of the new version reads the same rows as before. */
    public boolean readsTheSame(String id) {
        Optional<Object> now = sourceOf(next, id).flatMap(next::readingOf);
        return now.isPresent() && now.equals(sourceOf(old, oldIdOf(id, renames)).flatMap(old::readingOf));
    }

    /** Why the old version's places in its sources mean nothing to the new one; empty if they hold. */
    public Optional<String> lostSource() {
        Set<String> oldTables = old.flow().tables();
        Set<String> tables = next.flow().tables();
        for (FlowNode source : old.flow().nodesOf(Kind.SOURCE)) {
            String id = renames.getOrDefault(source.name(), source.name());
            boolean isGone = sourceOf(next, id).isEmpty();
            if (oldTables.contains(source.name())
                    ? !isGone && !tables.contains(id)
                    : !readsTheSame(id) || tables.contains(id)) {
                return Optional.of(
                        "the source " + Span.quote(source.name()) + (isGone ? " is gone" : " reads something else"));
            }
        }
        return Optional.empty();
    }

    private static Optional<FlowNode> sourceOf(PlacedFlow version, String id) {
        return version.flow().node(id).filter(node -> node.kind() == Kind.SOURCE);
    }

    private static void pair(
            List<FlowNode> before,
            Function<FlowNode, Optional<?>> oldEndpoint,
            List<FlowNode> after,
            Function<FlowNode, Optional<?>> endpoint,
            Map<String, String> renames) {
        Map<Object, List<String>> olds = byEndpoint(before, oldEndpoint, renames.keySet());
        byEndpoint(after, endpoint, renames.values()).forEach((shared, ids) -> {
            List<String> oldIds = olds.getOrDefault(shared, List.of());
            List<String> gone = oldIds.stream().filter(id -> !ids.contains(id)).toList();
            List<String> added = ids.stream().filter(id -> !oldIds.contains(id)).toList();
            if (gone.size() == 1 && added.size() == 1) {
                renames.put(gone.get(0), added.get(0));
            }
        });
    }

    private static Map<Object, List<String>> byEndpoint(
            List<FlowNode> nodes, Function<FlowNode, Optional<?>> endpoint, Collection<String> taken) {
        Map<Object, List<String>> ids = new HashMap<>();
        nodes.stream()
                .filter(node -> !taken.contains(node.name()))
                .forEach(node -> endpoint.apply(node)
                        .ifPresent(own -> ids.computeIfAbsent(own, unused -> new ArrayList<>())
                                .add(node.name())));
        return ids;
    }
}
