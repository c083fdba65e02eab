package io.millrace.server.internal.jobs;

import io.millrace.pipelines.internal.document.SourcedJson;
import io.millrace.pipelines.internal.endpoint.SinkFactory;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.FlowNode;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.query.internal.syntax.Span;
import io.millrace.server.internal.api.Job;
import io.millrace.server.internal.api.Obstacle;
import io.millrace.server.internal.versions.NodeMatch;
import io.millrace.server.internal.versions.PlacedFlow;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The outputs of a journal's tail, which the next start makes again. Only the version that processed the tail is sure to make the same
 * rows for the same targets, so with any other those that are unwritten may be lost, and those in a file may change.
 */
final class UnwrittenRows {
    private static final List<String> SIDES = List.of("late", "deadLetter");

    private UnwrittenRows() {}

    /**
     * It has no counts, since a loss's text stands in a plan's id.
     *
     * @param keepsInputs whether the tail meets the state and the tables that it met before
     */
    static Optional<String> loss(ManagedPipeline pipeline, NodeMatch match, boolean keepsInputs) {
        if (!mayHaveAny(pipeline)) {
            return Optional.empty();
        }
        Map<String, Object> next = keepsInputs ? outputsOf(match.next()) : Map.of();
        String changed = outputsOf(match.old()).entrySet().stream()
                .filter(output -> !output.getValue().equals(next.get(output.getKey())))
                .map(Map.Entry::getKey)
                .collect(Collectors.joining(", "));
        return changed.isEmpty()
                ? Optional.empty()
                : Optional.of("the old version's rows for " + changed
                        + " since the last checkpoint may be unwritten, and the new version's take their place:"
                        + " to keep them, start the old version until it has written them");
    }

    /** The stop of a job that nothing holds up writes all. Should it not, the plan that is made after that stop says so. */
    private static boolean mayHaveAny(ManagedPipeline pipeline) {
        Job job = pipeline.detail(0).getJob();
        if (job.getState() == Job.State.RUNNING) {
            return job.getRowsWaiting() > 0
                    && job.getObstaclesList().stream()
                            .anyMatch(each -> each.getReason() != Obstacle.Reason.QUIET_INPUT);
        }
        // Stored counts may be from well before a crash.
        return pipeline.live().isEmpty() || job.getRowsOut() + job.getRowsWaiting() > 0;
    }

    /** By each output's title, all that decides which rows go where. */
    private static Map<String, Object> outputsOf(PlacedFlow version) {
        Flow flow = version.flow();
        Map<String, Object> outputs = new TreeMap<>();
        for (FlowNode sink : flow.nodesOf(FlowNode.Kind.SINK)) {
            if (!SinkFactory.hasNoTarget(sink.settings())) {
                outputs.put(
                        Span.quote(sink.name()), List.of(version.targetOf(sink.settings()), textOf(flow.upTo(sink))));
            }
        }
        for (String side : SIDES) {
            if (flow.settings().has(side)) {
                outputs.put(SourcedJson.quote(side), List.of(flow.settings().strings(side), textOf(flow.nodes())));
            }
        }
        return outputs;
    }

    private static String textOf(List<FlowNode> nodes) {
        return new Flow("", nodes, NodeSettings.NONE).canonical();
    }
}
