package io.millrace.server.internal.jobs;

import io.millrace.connectors.api.ConnectorFactory;
import io.millrace.engine.tooling.JournalReader;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.engine.tooling.PipelineGraph;
import io.millrace.engine.tooling.UpgradePlan;
import io.millrace.pipelines.internal.Connectors;
import io.millrace.pipelines.internal.endpoint.PathResolver;
import io.millrace.pipelines.internal.flow.CompiledFlow;
import io.millrace.pipelines.internal.flow.FieldNames;
import io.millrace.pipelines.internal.flow.FlowNode;
import io.millrace.pipelines.internal.flow.NodeOutput;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.query.internal.syntax.Span;
import io.millrace.row.FieldType;
import io.millrace.server.internal.api.Change;
import io.millrace.server.internal.api.Job;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What an update does with a pipeline's state.
 *
 * @param dropped the tables that are loaded anew or gone, and the steps whose state neither fits nor can be computed again
 */
record StateOutcome(Change.State state, String reason, List<String> dropped) {
    /** The settings that say which rows a source has, and how their values are read. */
    private static final List<String> OF_ROWS =
            List.copyOf(Connectors.options(ConnectorFactory::sourceOptions).keySet());

    /** Whether two versions of a source read the same rows, so that a place in the one is a place in the other. */
    static boolean readsTheSame(Optional<FlowNode> old, PathResolver oldPlaces, FlowNode now, PathResolver places) {
        try {
            return old.isPresent()
                    && old.get().kind() == FlowNode.Kind.SOURCE
                    && oldPlaces.identity(old.get().settings()).equals(places.identity(now.settings()))
                    && OF_ROWS.stream()
                            .allMatch(name -> old.get()
                                    .settings()
                                    .strings(name)
                                    .equals(now.settings().strings(name)))
                    && readingOf(old.get()).equals(readingOf(now));
        } catch (IOException | IllegalArgumentException gone) {
            return false;
        }
    }

    /** The sources are those of the new version that read the same as before. */
    static StateOutcome of(ManagedPipeline pipeline, CompiledFlow next, Set<String> sameSources) {
        if (pipeline.state() == Job.State.FINISHED) {
            return discarded("it had read all its input, which the new version reads again");
        }
        Optional<PipelineDescription> recorded =
                JournalReader.of(pipeline.journal()).lastPipeline();
        Set<String> oldTables = pipeline.flow().tables();
        Set<String> tables = next.flow().tables();
        for (FlowNode source : pipeline.flow().nodesOf(FlowNode.Kind.SOURCE)) {
            String id = source.name();
            boolean isGone = next.flow().nodesOf(FlowNode.Kind.SOURCE).stream()
                    .noneMatch(each -> each.name().equals(id));
            if (oldTables.contains(id)
                    ? !isGone && !tables.contains(id)
                    : !sameSources.contains(id) || tables.contains(id)) {
                return discarded("the source " + Span.quote(id) + (isGone ? " is gone" : " reads something else"));
            }
        }
        PipelineGraph graph = next.pipeline().graph();
        Set<String> unloaded =
                recorded.map(last -> LookupTables.gone(last, graph)).orElse(Set.of());
        UpgradePlan upgrade = UpgradePlan.of(pipeline.journal(), graph, unloaded, Map.of());
        if (upgrade.unreadable().isPresent()) {
            return discarded(upgrade.unreadable().get().message());
        }
        for (String sink : upgrade.reshapedSinks()) {
            Optional<NodeSettings> now =
                    next.flow().node(sink).map(FlowNode::settings).filter(NodeSettings::isFile);
            if (now.isPresent()
                    && pipeline.flow()
                            .node(sink)
                            .filter(old -> old.settings()
                                    .strings("path")
                                    .equals(now.get().strings("path")))
                            .isPresent()) {
                return discarded(now.get().strings("path").get(0)
                        + " gets other columns, and so is written anew; a new name for it would keep the state");
            }
        }
        return ofSteps(upgrade, next);
    }

    /** Words the plan's decision. */
    private static StateOutcome ofSteps(UpgradePlan upgrade, CompiledFlow next) {
        // A key that only rides along to a topic is in no state.
        UpgradePlan.Decision decision = upgrade.decide(field -> !onlyRides(field, next));
        return new StateOutcome(
                Change.State.valueOf(decision.outcome().name()),
                String.join("; ", decision.notes()),
                decision.dropped());
    }

    private static boolean onlyRides(UpgradePlan.InputField field, CompiledFlow flow) {
        NodeOutput rows = flow.rows().get(field.input().name());
        return field.name().equals(FieldNames.KEY)
                && rows != null
                && rows.hidden().contains(FieldNames.KEY)
                && rows.part()
                        .schema()
                        .find(FieldNames.KEY)
                        .filter(key -> key.type().equals(FieldType.BYTES))
                        .isPresent();
    }

    /** Of a topic's parameters, those that say how a message becomes a row. */
    private static List<String> readingOf(FlowNode source) {
        return Stream.of(source.settings().value("path").orElse("").split("[?&]", -1))
                .skip(1)
                .filter(parameter -> parameter.matches("(?i)(format|unwrap)=.*"))
                .sorted()
                .toList();
    }

    private static StateOutcome discarded(String reason) {
        return new StateOutcome(Change.State.DISCARDED, reason, List.of());
    }
}
