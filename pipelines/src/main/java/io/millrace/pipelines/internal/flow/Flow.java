package io.millrace.pipelines.internal.flow;

import io.millrace.pipelines.internal.assembly.Assembly;
import io.millrace.pipelines.internal.document.SourcedJson;
import io.millrace.query.internal.geoip.GeoIpFiles;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * A pipeline as a pipe or a file describes it. Immutable.
 *
 * @param nodes each after those that it reads. A node that is wrong in itself is left out, and so an input may name none.
 * @param settings those of the whole, such as {@code description} and {@code onError}
 */
public record Flow(String name, List<FlowNode> nodes, NodeSettings settings) {
    /** The setting of a flow that is one SQL query, whose steps then mean more to its author than its nodes. */
    public static final String IS_SQL = "isSql";

    /**
     * The setting of a flow that is the SQL of {@code millrace run}. That is planned as a whole, as the Java API plans a query, and its journal
     * records the text in place of a blueprint.
     */
    public static final String IS_PLAIN_QUERY = "isPlainQuery";

    /** The setting of a source that is {@link #bounded}. */
    public static final String STOPS_AT_END = "stopsAtEnd";

    /** On a source as it is opened: the fields that it is looked up by, where nothing else reads it. */
    public static final String LOOKED_UP_BY = "lookedUpBy";

    /** The setting of such a source that had a rate. */
    static final String WAS_PACED = "wasPaced";

    /** The setting of a flow whose nodes have their ids from their author, and not from their places in a query. */
    public static final String IS_GRAPH = "isGraph";

    /** The setting that lists a flow's MaxMind files. */
    public static final String GEOIP = GeoIpFiles.SETTING.name();

    /** The kind of the sink that a last node's rows leave by, if they have no target. */
    public static final String END = "end";

    private static final String LOAD = "load of ";

    /** The MaxMind files that it names. */
    public List<Path> geoIpPaths(UnaryOperator<String> resolver) {
        return settings.strings(GEOIP).stream().map(resolver).map(Path::of).toList();
    }

    /** The ids of the sources that are read to their end first. */
    public Set<String> tables() {
        Map<String, SourceRequirements> needs = SourceRequirements.of(this, new ProblemCollector());
        return nodesOf(FlowNode.Kind.SOURCE).stream()
                .filter(source ->
                        Objects.requireNonNull(needs.get(source.name())).isTable(source.settings()))
                .map(FlowNode::name)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** The same for a journal that has loaded its tables this often before, and takes them for new inputs, but for some that go on from an earlier load. */
    public Flow atLoad(int earlierLoads, Map<String, Integer> ofKeptTables) {
        NodeSettings loaded = settings;
        for (String table : tables()) {
            int load = ofKeptTables.getOrDefault(table, earlierLoads);
            loaded = loaded.with(LOAD + table, load == 0 ? null : "/" + Assembly.LOAD_MARK + load);
        }
        return new Flow(name, nodes, loaded);
    }

    /** The name of a table's input in the graph. */
    public String inputOfTable(String id) {
        return id + settings.value(LOAD + id).orElse("");
    }

    public List<FlowNode> nodesOf(FlowNode.Kind kind) {
        return nodes.stream().filter(node -> node.kind() == kind).toList();
    }

    public Optional<FlowNode> node(String id) {
        return nodes.stream().filter(node -> node.name().equals(id)).findFirst();
    }

    public boolean isLeaf(FlowNode node) {
        return nodes.stream().noneMatch(other -> other.inputs().contains(node.name()));
    }

    /** The same with sources that wait for nothing: each ends where its file or topic does now, and has no rate. */
    public Flow bounded() {
        return new Flow(
                name,
                nodes.stream()
                        .map(node -> node.kind() != FlowNode.Kind.SOURCE
                                ? node
                                : new FlowNode(
                                        node.id(),
                                        node.kind(),
                                        node.settings()
                                                .withFlag(STOPS_AT_END, true)
                                                .withFlag(
                                                        WAS_PACED,
                                                        node.settings().has("rate"))
                                                .with("rate", List.of()),
                                        node.inputs()))
                        .toList(),
                settings);
    }

    /** Equal for flows that run alike, however they were written. */
    public String canonical() {
        return settings.with("description", List.of()) + "\n"
                + nodes.stream()
                        .map(node -> SourcedJson.quote(node.name())
                                + node.kind()
                                + node.settings()
                                + node.inputs().stream().map(SourcedJson::quote).toList())
                        .collect(Collectors.joining("\n"));
    }

    /** The sources whose rows reach a node, which may be one itself. */
    public List<FlowNode> sourcesOf(FlowNode node) {
        return upTo(node).stream()
                .filter(each -> each.kind() == FlowNode.Kind.SOURCE)
                .toList();
    }

    /** A node, after all those whose rows reach it. */
    public List<FlowNode> upTo(FlowNode node) {
        Set<String> before = new HashSet<>(Set.of(node.name()));
        for (int i = nodes.size() - 1; i >= 0; i--) {
            if (before.contains(nodes.get(i).name())) {
                before.addAll(nodes.get(i).inputs());
            }
        }
        return nodes.stream().filter(each -> before.contains(each.name())).toList();
    }

    /** Whether every row that leaves the flow has passed through a node. */
    boolean funnelsThrough(FlowNode node) {
        Set<String> around = new HashSet<>();
        for (FlowNode other : nodes) {
            if (!other.equals(node)
                    && (other.inputs().isEmpty() || other.inputs().stream().anyMatch(around::contains))) {
                around.add(other.name());
            }
        }
        return nodes.stream().noneMatch(other -> around.contains(other.name()) && isLeaf(other));
    }
}
