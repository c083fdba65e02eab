package io.millrace.server.internal.versions;

import io.millrace.connectors.api.ConnectorFactory;
import io.millrace.pipelines.internal.Connectors;
import io.millrace.pipelines.internal.endpoint.PathResolver;
import io.millrace.pipelines.internal.endpoint.SinkFactory;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.FlowNode;
import io.millrace.pipelines.internal.flow.FlowNode.Kind;
import io.millrace.pipelines.internal.flow.NodeSettings;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One version of a pipeline, and where its paths start, which together say what it reads and writes. */
public record PlacedFlow(Flow flow, PathResolver places) {
    /** The settings that say which rows a source has, and how their values are read. */
    private static final List<String> OF_ROWS =
            List.copyOf(Connectors.options(ConnectorFactory::sourceOptions).keySet());

    /** Its sources that are no tables. */
    public List<FlowNode> streams() {
        Set<String> tables = flow.tables();
        return flow.nodesOf(Kind.SOURCE).stream()
                .filter(source -> !tables.contains(source.name()))
                .toList();
    }

    /** Equal for sources that read the same rows, so that a place in the one is a place in the other. Empty if its path leads nowhere. */
    public Optional<Object> readingOf(FlowNode source) {
        NodeSettings settings = source.settings();
        List<String> parameters = Stream.of(settings.value("path").orElse("").split("[?&]", -1))
                .skip(1)
                .filter(parameter -> parameter.matches("(?i)(format|unwrap|changes)=.*"))
                .sorted()
                .toList();
        try {
            return Optional.of(List.of(
                    places.identity(settings),
                    OF_ROWS.stream().map(settings::strings).toList(),
                    parameters));
        } catch (IOException | IllegalArgumentException gone) {
            return Optional.empty();
        }
    }

    /** Names a sink's file, topic or table, however its path is written. */
    public Optional<String> targetOf(NodeSettings settings) {
        return settings.value(Connectors.CONNECTION)
                .map(connection ->
                        "the table " + settings.value("table").orElse("") + " of the connection " + connection)
                .or(() -> identityOf(settings));
    }

    /** The topics and tables that it writes, late rows and dead letters included. */
    public Set<String> serverTargets() {
        return Stream.concat(
                        flow.nodesOf(Kind.SINK).stream().map(FlowNode::settings),
                        Stream.of("late", "deadLetter")
                                .map(side -> NodeSettings.NONE.with(
                                        "path", flow.settings().list(side))))
                .flatMap(
                        settings -> targetOf(settings)
                                .filter(target -> settings.has(Connectors.CONNECTION) || !Connectors.isFile(target))
                                .stream())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** The files, topics and tables of some of its sinks. */
    public Set<String> sinkTargets(Predicate<FlowNode> which) {
        return flow.nodesOf(Kind.SINK).stream()
                .filter(sink -> !SinkFactory.hasNoTarget(sink.settings()) && which.test(sink))
                .flatMap(sink -> targetOf(sink.settings()).stream())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** The part of it that ends in a node. */
    public PlacedFlow feeding(FlowNode node) {
        return new PlacedFlow(new Flow(flow.name(), flow.upTo(node), flow.settings()), places);
    }

    /** Whether it reads a stream that the other reads too. */
    public boolean sharesStreamWith(PlacedFlow other) {
        List<String> others = other.streams().stream()
                .flatMap(source -> other.identityOf(source.settings()).stream())
                .toList();
        return streams().stream()
                .flatMap(source -> identityOf(source.settings()).stream())
                .anyMatch(others::contains);
    }

    private Optional<String> identityOf(NodeSettings settings) {
        try {
            return places.identity(settings);
        } catch (IOException | IllegalArgumentException gone) {
            return Optional.empty();
        }
    }
}
