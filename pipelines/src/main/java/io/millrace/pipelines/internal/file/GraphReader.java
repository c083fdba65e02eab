package io.millrace.pipelines.internal.file;

import io.millrace.pipelines.internal.document.Problem;
import io.millrace.pipelines.internal.document.SourcedJson;
import io.millrace.pipelines.internal.document.SourcedText;
import io.millrace.pipelines.internal.flow.FieldNames;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.FlowNode;
import io.millrace.pipelines.internal.flow.FlowNode.Kind;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.pipelines.internal.flow.ProblemCollector;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.internal.Suggestions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a file's nodes and edges, and puts the nodes in an order that doesn't depend on the file's. One thread owns it. */
final class GraphReader {
    /** The setting of a sink that names only its topic, whose cluster is its source's. */
    static final String TOPIC = "topicName";

    private static final Pattern CLUSTER = Pattern.compile("/dev/kafka/[^/]+/topics/|kafka://[^/]+/");

    private final boolean ofTypeStream;
    private final ProblemCollector problems;

    /** The id of every node, including those that have an error. */
    private final Map<String, SourcedText> ids = new TreeMap<>();

    private final Map<String, FlowNode> sound = new HashMap<>();
    private final List<Edge> edges = new ArrayList<>();

    /** The edges that dangle or close a cycle. Their ends get no further error for lacking them. */
    private final List<Edge> lostEdges = new ArrayList<>();

    private record Edge(SourcedText from, SourcedText to, String side) {}

    GraphReader(boolean ofTypeStream, ProblemCollector problems) {
        this.ofTypeStream = ofTypeStream;
        this.problems = problems;
    }

    List<FlowNode> read(SourcedJson graph) {
        graph.get("nodes").ifPresent(all -> all.items().forEach(this::addNode));
        graph.get("edges").ifPresent(all -> all.items().forEach(this::addEdge));
        List<FlowNode> nodes = new ArrayList<>();
        for (String id : ordered()) {
            try {
                Optional.ofNullable(sound.get(id))
                        .filter(this::hasEnoughEdges)
                        .map(node -> withDefaults(connected(node), nodes))
                        .ifPresent(nodes::add);
            } catch (ValidationException fault) {
                problems.add(id, "", fault);
            }
        }
        return UnwrappedSources.settle(nodes, problems);
    }

    private void addNode(SourcedJson written) {
        Optional<SourcedText> id = written.members().stream()
                .filter(member -> member.key().value().equalsIgnoreCase("id")
                        && member.value().type() == SourcedJson.Type.STRING)
                .map(member -> member.value().text())
                .findFirst();
        String name = id.map(SourcedText::value).orElse("");
        Optional<FlowNode> node = new NodeReader(name, ofTypeStream, problems).read(written);
        if (ids.keySet().stream().anyMatch(name::equalsIgnoreCase)) {
            problems.add(
                    name,
                    "id",
                    new ValidationException(
                            id.orElseThrow(), "two nodes have the id " + Span.quote(name) + ": rename one"));
        } else if (!name.isEmpty()) {
            ids.put(name, id.orElseThrow());
            node.ifPresent(read -> sound.put(name, read));
        }
    }

    private void addEdge(SourcedJson written) {
        NodeSettings settings = PipelineFiles.settingsOf(written);
        Optional<SourcedText> from = settings.text("from").or(() -> settings.text("fromId"));
        Optional<SourcedText> to = settings.text("to").or(() -> settings.text("toId"));
        if (from.isEmpty() || to.isEmpty()) {
            problems.add(
                    new ValidationException(written.text(), "an edge needs 'from' and 'to', each with a node's id"));
            return;
        }
        Edge edge = new Edge(from.get(), to.get(), settings.value("side").orElse(""));
        for (SourcedText end : List.of(edge.from, edge.to)) {
            if (!ids.containsKey(end.value())) {
                String other = (end.equals(edge.from) ? edge.to : edge.from).value();
                problems.add(
                        ids.containsKey(other) ? other : "",
                        "",
                        new ValidationException(
                                end,
                                "the edge from " + Span.quote(edge.from.value()) + " to " + Span.quote(edge.to.value())
                                        + " dangles, since there is no node " + Span.quote(end.value()) + ". "
                                        + Suggestions.hint(end.value(), ids.keySet(), "nodes")));
            }
        }
        if (into(edge.to.value()).stream()
                .anyMatch(other -> other.from.value().equals(edge.from.value()) && other.side.equals(edge.side))) {
            problems.add(
                    edge.to.value(),
                    "",
                    new ValidationException(
                            edge.from,
                            "there are two edges from " + Span.quote(edge.from.value()) + " to here: keep one"));
        } else {
            (ids.containsKey(edge.from.value()) && ids.containsKey(edge.to.value()) ? edges : lostEdges).add(edge);
        }
    }

    /** Each after its inputs. An edge that closes a cycle is reported, and then left out. */
    private List<String> ordered() {
        Set<String> done = new LinkedHashSet<>();
        while (done.size() < ids.size()) {
            Map<String, Edge> waiting = new TreeMap<>();
            edges.stream()
                    .filter(edge -> !done.contains(edge.from.value()))
                    .forEach(edge -> waiting.putIfAbsent(edge.to.value(), edge));
            if (!done.addAll(
                    ids.keySet().stream().filter(id -> !waiting.containsKey(id)).toList())) {
                breakCycle(waiting, done);
            }
        }
        return List.copyOf(done);
    }

    /** Every node that is left waits for an edge, so following those back has to come round. */
    private void breakCycle(Map<String, Edge> waiting, Set<String> done) {
        List<String> path = new ArrayList<>();
        String id = waiting.keySet().iterator().next();
        while (!path.contains(id)) {
            path.add(0, id);
            id = Objects.requireNonNull(waiting.get(id)).from.value();
        }
        List<String> cycle = new ArrayList<>(path.subList(0, path.indexOf(id) + 1));
        String entry = cycle.stream()
                .filter(each -> into(each).stream().anyMatch(edge -> done.contains(edge.from.value())))
                .findFirst()
                .orElse(id);
        Collections.rotate(cycle, -cycle.indexOf(entry));
        Edge closing = Objects.requireNonNull(waiting.get(entry));
        problems.add(
                entry,
                "",
                new ValidationException(
                        closing.from,
                        "the edges make a cycle, " + String.join(" -> ", cycle) + " -> " + entry
                                + ": remove one of them"));
        edges.remove(closing);
        lostEdges.add(closing);
    }

    private boolean hasEnoughEdges(FlowNode node) {
        return lostEdges.stream().noneMatch(edge -> edge.to.value().equals(node.name()))
                || (node.kind() != Kind.JOIN
                        && node.kind() != Kind.SQL
                        && into(node.name()).isEmpty() == (node.kind() == Kind.SOURCE));
    }

    private FlowNode connected(FlowNode node) {
        List<Edge> in = new ArrayList<>(into(node.name()));
        boolean leads = Stream.concat(edges.stream(), lostEdges.stream())
                .anyMatch(edge -> edge.from.value().equals(node.name()));
        Kind kind = node.kind();
        if (kind == Kind.SINK
                && edges.stream().anyMatch(edge -> edge.from.value().equals(node.name()))) {
            throw new ValidationException(
                    node.id(), "a sink gives no rows, so no edge can leave it: start that edge at the node before");
        } else if (in.isEmpty() != (kind == Kind.SOURCE)) {
            throw new ValidationException(
                    node.id(),
                    in.isEmpty()
                            ? "no edge leads to this " + kind.label() + ": add one"
                            : "a source takes no rows, so no edge can lead to it");
        } else if (kind == Kind.JOIN
                && (in.size() != 2
                        || (!in.get(0).side.isEmpty() && in.get(0).side.equals(in.get(1).side)))) {
            throw new ValidationException(node.id(), "a join needs one edge to its left side and one to its right");
        }
        if (!leads && !Set.of(Kind.SINK, Kind.VIEW, Kind.INSPECTOR).contains(kind)) {
            problems.add(
                    Problem.Level.WARNING,
                    node,
                    "",
                    "its rows go nowhere: add an edge to a sink, a view or an inspector");
        }
        in.sort(
                kind == Kind.JOIN
                        ? Comparator.comparing(
                                edge -> List.of("left", "", "right").indexOf(edge.side))
                        : Comparator.comparing(edge -> edge.from.value()));
        return new FlowNode(
                node.id(),
                kind,
                node.settings(),
                in.stream().map(edge -> edge.from.value()).toList());
    }

    /** Fills in what a node takes from its sources. */
    private static FlowNode withDefaults(FlowNode node, List<FlowNode> earlier) {
        Flow flow =
                new Flow("", Stream.concat(earlier.stream(), Stream.of(node)).toList(), NodeSettings.NONE);
        List<FlowNode> sources = flow.sourcesOf(node);
        NodeSettings settings = node.settings();
        if (settings.has(TOPIC)) {
            SourcedText topic = settings.text(TOPIC).orElseThrow();
            String cluster = sources.stream()
                    .map(source ->
                            CLUSTER.matcher(source.settings().value("path").orElse("")))
                    .filter(Matcher::lookingAt)
                    .map(Matcher::group)
                    .findFirst()
                    .orElse("/dev/kafka/local/topics/");
            settings = NodeSettings.NONE.with(
                    "path", topic.value().startsWith("/dev/kafka/") ? topic : topic.with(cluster + topic));
        } else if (settings.has(TypeStreamNodes.BY_RECORD_KEY)) {
            // A view gives TypeStream's records a new key.
            settings = settings.with(
                    "key",
                    flow.upTo(node).stream()
                            .filter(before -> before.kind() == Kind.VIEW)
                            .flatMap(view -> view.settings().text("groupByField").stream())
                            .map(FieldNames::name)
                            .reduce((first, later) -> later)
                            .orElse(node.id().with(FieldNames.KEY)));
        } else if (node.kind() == Kind.JOIN && !settings.has("on")) {
            if (!sources.stream().allMatch(source -> source.settings().hasMessages())) {
                throw new ValidationException(
                        node.id(), "only topics have keys of their own: name the fields to join by in 'on'");
            }
            settings = settings.with("on", node.id().with(FieldNames.KEY));
        }
        return new FlowNode(node.id(), node.kind(), settings, node.inputs());
    }

    private List<Edge> into(String id) {
        return edges.stream().filter(edge -> edge.to.value().equals(id)).toList();
    }
}
