package io.millrace.server.internal.http;

import com.linecorp.armeria.common.HttpRequest;
import com.linecorp.armeria.common.HttpResponse;
import com.linecorp.armeria.common.HttpStatus;
import com.linecorp.armeria.common.MediaType;
import com.linecorp.armeria.server.HttpService;
import com.linecorp.armeria.server.ServiceRequestContext;
import io.millrace.row.internal.RowText;
import io.millrace.server.internal.api.Job;
import io.millrace.server.internal.api.JobDetail;
import io.millrace.server.internal.api.Sample;
import io.millrace.server.internal.jobs.Scheduler;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/** Every job's figures, in Prometheus's text format. */
record MetricsPage(Scheduler scheduler) implements HttpService {
    private static final double MS_PER_SECOND = 1e3;
    private static final double US_PER_SECOND = 1e6;
    private static final double NS_PER_SECOND = 1e9;

    private static final int MAX_CAUSE_CHARS = 200;

    private record Point(Labels labels, double value) {}

    @Override
    public HttpResponse serve(ServiceRequestContext context, HttpRequest request) {
        return HttpResponse.of(CompletableFuture.supplyAsync(
                () -> HttpResponse.of(HttpStatus.OK, MediaType.parse(PrometheusTextFormatWriter.CONTENT_TYPE), text()),
                context.blockingTaskExecutor()));
    }

    private byte[] text() {
        List<JobDetail> jobs = scheduler.list();
        MetricSnapshots all = new MetricSnapshots(Stream.of(ofJobs(jobs), ofHealth(jobs), ofGraphs(jobs))
                .flatMap(each -> each)
                .toList());
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        try {
            PrometheusTextFormatWriter.create().write(text, all);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toByteArray();
    }

    private static Stream<MetricSnapshot> ofJobs(List<JobDetail> jobs) {
        return Stream.of(
                gauge(
                        "job_state",
                        "1 for the state that the job is in.",
                        jobs,
                        detail -> Stream.of(Job.State.values())
                                .filter(state ->
                                        state != Job.State.UNRECOGNIZED && state != Job.State.STATE_UNSPECIFIED)
                                .map(state ->
                                        point(state == detail.getJob().getState() ? 1 : 0, "state", state.name()))),
                counter(
                        "rows_in",
                        "The rows that its sources gave.",
                        jobs,
                        detail -> Stream.of(point((double) detail.getJob().getRowsIn()))),
                counter(
                        "rows_out",
                        "The rows that its sinks have written, and their servers committed.",
                        jobs,
                        detail -> Stream.of(point((double) detail.getJob().getRowsOut()))),
                counter(
                        "rows_late",
                        "The rows that came too late.",
                        jobs,
                        detail -> Stream.of(point((double) detail.getJob().getLate()))),
                counter(
                        "rows_early",
                        "The rows that were dated well ahead of the others.",
                        jobs,
                        detail -> Stream.of(point((double) detail.getJob().getEarly()))),
                counter(
                        "rows_bad",
                        "The rows that could not be read or computed.",
                        jobs,
                        detail -> Stream.of(point((double) detail.getJob().getBad()))),
                gauge(
                        "lag_seconds",
                        "How far its slowest watermark is behind the clock.",
                        jobs,
                        detail -> latest(detail)
                                .filter(Sample::hasLagMs)
                                .map(sample -> point(sample.getLagMs() / MS_PER_SECOND))),
                gauge(
                        "unread_messages",
                        "The offsets that wait in its topics.",
                        jobs,
                        detail -> latest(detail)
                                .filter(Sample::hasUnread)
                                .map(sample -> point((double) sample.getUnread()))),
                gauge(
                        "latency_seconds",
                        "From a row's entry to a sink, in the last second.",
                        jobs,
                        detail -> latest(detail)
                                .filter(Sample::hasLatencyP50Us)
                                .flatMap(sample -> Stream.of(
                                        point(sample.getLatencyP50Us() / US_PER_SECOND, "percentile", "50"),
                                        point(sample.getLatencyP99Us() / US_PER_SECOND, "percentile", "99"),
                                        point(sample.getLatencyP999Us() / US_PER_SECOND, "percentile", "99.9")))));
    }

    private static Stream<MetricSnapshot> ofHealth(List<JobDetail> jobs) {
        long nowMs = System.currentTimeMillis();
        return Stream.of(
                gauge(
                        "job_ready",
                        "0 for a job that is starting, waits or has failed.",
                        jobs,
                        detail -> Stream.of(point(ReadinessPage.isReady(detail.getJob()) ? 1 : 0))),
                gauge(
                        "job_obstacle_seconds",
                        "How long something has kept it from giving its results.",
                        jobs,
                        detail -> detail.getJob().getObstaclesList().stream()
                                .map(obstacle -> point(
                                        (nowMs - obstacle.getSinceMs()) / MS_PER_SECOND,
                                        "reason",
                                        obstacle.getReason().name(),
                                        "node",
                                        obstacle.getNode(),
                                        "connection",
                                        obstacle.getConnection(),
                                        "cause",
                                        RowText.shorten(
                                                obstacle.getCause()
                                                        .lines()
                                                        .findFirst()
                                                        .orElse(""),
                                                MAX_CAUSE_CHARS)))),
                gauge(
                        "rows_waiting",
                        "The rows that are on their way out.",
                        jobs,
                        detail -> Stream.of(point((double) detail.getJob().getRowsWaiting()))),
                gauge(
                        "state_bytes",
                        "The off-heap memory of its state.",
                        jobs,
                        detail -> Stream.of(point((double) detail.getJob().getStateBytes()))),
                gauge(
                        "state_promised_bytes",
                        "The state that it can hold whatever the other jobs do.",
                        jobs,
                        detail -> Stream.of(point((double) detail.getJob().getStatePromisedBytes()))));
    }

    private static Stream<MetricSnapshot> ofGraphs(List<JobDetail> jobs) {
        return Stream.of(
                counter(
                        "node_rows_out",
                        "The rows that a node gave.",
                        jobs,
                        detail -> detail.getNodesList().stream()
                                .map(node -> point((double) node.getRowsOut(), "node", node.getId()))),
                counter(
                        "rule_hits",
                        "The rows for which a rule has held.",
                        jobs,
                        detail -> detail.getRulesList().stream()
                                .map(rule -> point(
                                        (double) rule.getHits(), "rule", rule.getName(), "step", rule.getStep()))),
                gauge(
                        "node_outage_seconds",
                        "How long a node's server has been unavailable.",
                        jobs,
                        detail -> detail.getNodesList().stream()
                                .map(node -> point(node.getOutageMs() / MS_PER_SECOND, "node", node.getId()))),
                gauge(
                        "node_out_of_orderness_seconds",
                        "A source's bound on disorder, stated or learnt.",
                        jobs,
                        detail -> detail.getNodesList().stream()
                                .map(node -> point(node.getOutOfOrdernessNs() / NS_PER_SECOND, "node", node.getId()))),
                gauge(
                        "node_retained_bytes",
                        "The log that a source's server keeps for it, such as a replication slot's WAL.",
                        jobs,
                        detail -> detail.getNodesList().stream()
                                .filter(node -> node.getRetainedBytes() > 0)
                                .map(node -> point((double) node.getRetainedBytes(), "node", node.getId()))),
                gauge(
                        "ring_depth",
                        "The slots that wait in the ring on an edge.",
                        jobs,
                        detail -> detail.getEdgesList().stream()
                                .filter(edge -> edge.getRingSlots() > 0)
                                .map(edge -> point(
                                        (double) edge.getRingDepth(), "from", edge.getFrom(), "to", edge.getTo()))));
    }

    private static Stream<Sample> latest(JobDetail detail) {
        Job job = detail.getJob();
        return job.getSamplesList().stream()
                .skip(Math.max(0, job.getSamplesCount() - 1))
                .filter(sample -> job.getState() == Job.State.RUNNING);
    }

    private static Point point(double value, String... labels) {
        return new Point(Labels.of(labels), value);
    }

    private static MetricSnapshot gauge(
            String name, String help, List<JobDetail> jobs, Function<JobDetail, Stream<Point>> points) {
        GaugeSnapshot.Builder gauge =
                GaugeSnapshot.builder().name("millrace_" + name).help(help);
        pointsOf(jobs, points)
                .forEach((labels, value) -> gauge.dataPoint(GaugeSnapshot.GaugeDataPointSnapshot.builder()
                        .labels(labels)
                        .value(value)
                        .build()));
        return gauge.build();
    }

    private static MetricSnapshot counter(
            String name, String help, List<JobDetail> jobs, Function<JobDetail, Stream<Point>> points) {
        CounterSnapshot.Builder counter =
                CounterSnapshot.builder().name("millrace_" + name).help(help);
        pointsOf(jobs, points)
                .forEach((labels, value) -> counter.dataPoint(CounterSnapshot.CounterDataPointSnapshot.builder()
                        .labels(labels)
                        .value(value)
                        .build()));
        return counter.build();
    }

    /** A stream that is joined to itself has the same edge twice. */
    private static Map<Labels, Double> pointsOf(List<JobDetail> jobs, Function<JobDetail, Stream<Point>> points) {
        Map<Labels, Double> all = new HashMap<>();
        jobs.forEach(job -> points.apply(job)
                .forEach(point ->
                        all.put(point.labels.add("pipeline", job.getJob().getName()), point.value)));
        return all;
    }
}
