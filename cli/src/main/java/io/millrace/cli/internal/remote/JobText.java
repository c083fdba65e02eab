package io.millrace.cli.internal.remote;

import io.millrace.cli.internal.terminal.TextTable;
import io.millrace.server.internal.api.Job;
import io.millrace.server.internal.api.JobDetail;
import io.millrace.server.internal.api.JobEdge;
import io.millrace.server.internal.api.JobNode;
import io.millrace.server.internal.api.Obstacle;
import io.millrace.server.internal.api.Sample;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Shows a server's jobs to a person. */
public final class JobText {
    private JobText() {}

    /** A line for each job, below a heading. */
    public static String table(List<Job> jobs) {
        return new TextTable(
                        List.of(
                                "name", "state", "in", "out", "waiting", "in/s", "lag", "p99", "late", "bad", "early",
                                "error"),
                        column -> column >= 2 && column <= 10)
                .lines(jobs.stream().map(JobText::cells).toList());
    }

    static String detail(JobDetail detail) {
        Job job = detail.getJob();
        List<String> parts = new ArrayList<>();
        if (!job.getDescription().isEmpty()) {
            parts.add(job.getDescription() + "\n");
        }
        parts.add(table(List.of(job)));
        if (detail.getNodesCount() > 0) {
            parts.add(new TextTable(
                            List.of("node", "kind", "out", "late", "bad", "early", "state", "detail"),
                            column -> column >= 2 && column <= 6)
                    .lines(detail.getNodesList().stream()
                            .map(node -> cells(node, job))
                            .toList()));
        }
        if (detail.getRulesCount() > 0) {
            parts.add(new TextTable(List.of("rule", "hits", "step"), column -> column == 1)
                    .lines(detail.getRulesList().stream()
                            .map(rule -> List.of(rule.getName(), String.valueOf(rule.getHits()), rule.getStep()))
                            .toList()));
        }
        if (detail.getEdgesCount() > 0) {
            parts.add(new TextTable(List.of("from", "to", "rows/s", "ring"), column -> column == 2)
                    .lines(detail.getEdgesList().stream().map(JobText::cells).toList()));
        }
        detail.getNodesList().stream()
                .filter(node -> node.getEarly() > 0)
                .forEach(node ->
                        parts.add("the first early row of " + node.getId() + ": " + node.getFirstEarly() + "\n"));
        if (job.getViewsCount() > 0) {
            parts.add("views: " + String.join(", ", job.getViewsList()) + "\n");
        }
        if (job.getStatePromisedBytes() > 0) {
            parts.add("state: " + ApiText.bytes(job.getStateBytes()) + ", of "
                    + ApiText.bytes(job.getStatePromisedBytes()) + " promised\n");
        }
        job.getObstaclesList().stream()
                .filter(obstacle -> !obstacle.getCause().equals(job.getError()))
                .forEach(obstacle -> parts.add(text(obstacle) + "\n"));
        if (!job.getError().isEmpty()) {
            parts.add("last error, at " + ApiText.time(job.getErrorTimeMs()) + ":\n"
                    + job.getError().indent(2));
        }
        if (detail.getWarningsCount() > 0) {
            parts.add("warnings:\n"
                    + IntStream.range(0, detail.getWarningsCount())
                            .mapToObj(index -> (index < detail.getWarningTimesMsCount()
                                            ? ApiText.time(detail.getWarningTimesMs(index)) + " "
                                            : "")
                                    + detail.getWarnings(index))
                            .collect(Collectors.joining("\n"))
                            .indent(2));
        }
        return String.join("\n", parts);
    }

    private static List<String> cells(Job job) {
        // The last sample of a job that has stopped says nothing of now.
        Optional<Sample> now = job.getState() == Job.State.RUNNING && job.getSamplesCount() > 0
                ? Optional.of(job.getSamples(job.getSamplesCount() - 1))
                : Optional.empty();
        String error = job.getError().lines().findFirst().orElse("");
        return List.of(
                job.getName(),
                stateOf(job),
                String.valueOf(job.getRowsIn()),
                String.valueOf(job.getRowsOut()),
                String.valueOf(job.getRowsWaiting()),
                now.map(sample -> ApiText.rate(sample.getRowsInPerSecond())).orElse(ApiText.NONE),
                now.filter(Sample::hasLagMs)
                        .map(sample -> ApiText.micros(sample.getLagMs() * 1000))
                        .or(() -> now.filter(Sample::hasUnread).map(sample -> sample.getUnread() + " unread"))
                        .orElse(ApiText.NONE),
                now.filter(Sample::hasLatencyP99Us)
                        .map(sample -> ApiText.micros(sample.getLatencyP99Us()))
                        .orElse(ApiText.NONE),
                String.valueOf(job.getLate()),
                String.valueOf(job.getBad()),
                String.valueOf(job.getEarly()),
                job.getObstaclesCount() == 0
                        ? error
                        : job.getObstaclesList().stream()
                                .map(obstacle ->
                                        text(obstacle).lines().findFirst().orElse(""))
                                .collect(Collectors.joining("; ")));
    }

    /** A job that something holds up is waiting, whatever else it is. */
    static String stateOf(Job job) {
        return job.getObstaclesCount() > 0 && job.getState() != Job.State.FAILED
                ? "waiting"
                : ApiText.of(job.getState());
    }

    static String text(Obstacle obstacle) {
        String connection = obstacle.getConnection().isEmpty() ? "" : "connection " + obstacle.getConnection();
        if (obstacle.getReason() == Obstacle.Reason.FAILED) {
            return (connection.isEmpty() ? "" : connection + ": ") + obstacle.getCause();
        }
        return "waits for '" + obstacle.getNode() + "'" + (connection.isEmpty() ? "" : " (" + connection + ")")
                + " since " + ApiText.time(obstacle.getSinceMs()) + ": " + obstacle.getCause();
    }

    /** Only a running job measures it. */
    private static String retained(JobNode node, Job job) {
        if (node.getRetainedBytes() == 0) {
            return "";
        }
        return job.getState() == Job.State.RUNNING
                ? "(its server keeps " + ApiText.bytes(node.getRetainedBytes()) + " of log for it) "
                : "(its server may keep all log for it until it runs again or is deleted) ";
    }

    private static List<String> cells(JobNode node, Job job) {
        return List.of(
                node.getId(),
                node.getKind(),
                String.valueOf(node.getRowsOut()),
                String.valueOf(node.getLate()),
                String.valueOf(node.getBad()),
                String.valueOf(node.getEarly()),
                ApiText.bytes(node.getStateBytes()),
                (node.getOutageMs() == 0
                                ? ""
                                : "(its server has been unavailable for " + ApiText.micros(node.getOutageMs() * 1e3)
                                        + ") ")
                        + retained(node, job)
                        + node.getDetail().replaceAll("\\s+", " "));
    }

    private static List<String> cells(JobEdge edge) {
        return List.of(
                edge.getFrom(),
                edge.getTo(),
                ApiText.rate(edge.getRowsPerSecond()),
                edge.getRingSlots() == 0
                        ? ""
                        : edge.getRingDepth() + " of " + edge.getRingSlots()
                                + (edge.getBottleneck() ? ", the bottleneck" : ""));
    }
}
