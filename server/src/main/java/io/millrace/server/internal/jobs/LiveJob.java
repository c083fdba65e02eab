package io.millrace.server.internal.jobs;

import io.millrace.connectors.api.BacklogSource;
import io.millrace.engine.InputMetrics;
import io.millrace.engine.JobMetrics;
import io.millrace.engine.JobState;
import io.millrace.engine.StageMetrics;
import io.millrace.engine.StepMetrics;
import io.millrace.pipelines.internal.flow.CompiledFlow;
import io.millrace.pipelines.internal.flow.FlowNode;
import io.millrace.server.internal.api.Job;
import io.millrace.server.internal.api.JobDetail;
import io.millrace.server.internal.api.JobEdge;
import io.millrace.server.internal.api.JobNode;
import io.millrace.server.internal.api.Obstacle;
import io.millrace.server.internal.api.Sample;
import io.millrace.server.internal.api.TapRequest;
import io.millrace.server.internal.api.TapResponse;
import io.millrace.server.internal.check.RowMessages;
import io.millrace.server.internal.why.WhyReader;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/** One version's run, as the API shows it. It can still be read once the job has ended, or has gone on to a version with other steps. Any thread may use it. */
final class LiveJob {
    private static final double NS_PER_SECOND = 1e9;
    private static final double NS_PER_US = 1e3;

    final io.millrace.engine.Job job;
    final CompiledFlow compiled;

    private final JobDiagram diagram;
    private final List<BacklogSource> backlogs;
    private final ProgressWatch progress;

    private JobMetrics sampled;
    private long sampledNs;
    private Map<String, Double> rates = Map.of();

    LiveJob(io.millrace.engine.Job job, CompiledFlow compiled, JobDiagram diagram, long nowNs) {
        this.compiled = compiled;
        this.backlogs = compiled.pipeline().graph().steps().stream()
                .flatMap(step -> step.source() instanceof BacklogSource source ? Stream.of(source) : Stream.empty())
                .toList();
        this.progress = new ProgressWatch(compiled.flow());
        this.job = job;
        this.diagram = diagram;
        this.sampled = job.metrics();
        this.sampledNs = nowNs;
    }

    /** The same job after an update, which has put the sources that go on in the place of the version's own. */
    LiveJob next(CompiledFlow version, JobDiagram itsDiagram, long nowNs) {
        return new LiveJob(job, version, itsDiagram, nowNs);
    }

    /** What has happened since the last sample. {@code clockNs} is the server's clock, which tells how long something has stood still. */
    synchronized Sample sample(long nowNs, long timeMs, long clockNs) {
        JobMetrics now = job.metrics();
        progress.sample(now, clockNs);
        JobMetrics before = sampled;
        double seconds = Math.max(1, nowNs - sampledNs) / NS_PER_SECOND;
        sampled = now;
        sampledNs = nowNs;
        rates = diagram.all().stream()
                .collect(Collectors.toMap(
                        JobDiagram.Box::id,
                        box -> Math.max(
                                        0,
                                        countOf(box, now, StepMetrics::rowsOut)
                                                - countOf(box, before, StepMetrics::rowsOut))
                                / seconds));
        Sample.Builder sample = Sample.newBuilder()
                .setTimeMs(timeMs)
                .setRowsInPerSecond((sum(now, InputMetrics::read) - sum(before, InputMetrics::read)) / seconds)
                .setRowsOutPerSecond((now.rowsOut() - before.rowsOut()) / seconds)
                .setQueued(
                        now.stages().stream().mapToLong(StageMetrics::ringDepth).sum());
        now.inputs().stream()
                .flatMap(input -> input.lag().stream())
                .max(Comparator.naturalOrder())
                .ifPresent(lag -> sample.setLagMs((double) lag.toMillis()));
        // Nobody knows what waits in a server that can't be reached.
        boolean isCutOff = now.steps().stream()
                .anyMatch(step -> step.outageCause().isPresent()
                        && now.inputs().stream().anyMatch(input -> input.name().equals(step.name())));
        if (!backlogs.isEmpty() && !isCutOff) {
            sample.setUnread(backlogs.stream().mapToLong(BacklogSource::unread).sum());
        }
        Histogram latencyNs = now.latencyNs().copy();
        latencyNs.subtract(before.latencyNs());
        if (latencyNs.getTotalCount() > 0) {
            sample.setLatencyP50Us(latencyNs.getValueAtPercentile(50) / NS_PER_US)
                    .setLatencyP99Us(latencyNs.getValueAtPercentile(99) / NS_PER_US)
                    .setLatencyP999Us(latencyNs.getValueAtPercentile(99.9) / NS_PER_US);
        }
        return sample.build();
    }

    synchronized List<Obstacle> obstacles(long clockNs) {
        return flows() ? progress.obstacles(job.metrics(), clockNs, System.currentTimeMillis()) : List.of();
    }

    /** Its counts, nodes and edges. Nothing flows or waits in one that has ended. */
    synchronized JobDetail.Builder detail() {
        JobMetrics now = job.metrics();
        boolean flows = flows();
        JobDetail.Builder detail = JobDetail.newBuilder()
                .setJob(Job.newBuilder()
                        .setRowsIn(sum(now, InputMetrics::read) - sum(now, InputMetrics::shed))
                        .setRowsOut(now.rowsOut())
                        .setRowsWaiting(now.rowsWaiting())
                        .setLate(sum(now, InputMetrics::late) + now.lateResults())
                        .setBad(sum(now, InputMetrics::bad) + now.badResults())
                        .setEarly(sum(now, InputMetrics::early))
                        .setStateBytes(now.stateBytes()));
        for (JobDiagram.Box box : diagram.all()) {
            List<StepMetrics> steps = box.steps().stream()
                    .flatMap(name ->
                            now.steps().stream().filter(step -> step.name().equals(name)))
                    .toList();
            JobNode.Builder node = detail.addNodesBuilder()
                    .setId(box.id())
                    .setKind(box.kind())
                    .setDetail(box.detail())
                    .addAllColumns(RowMessages.columns(box.fields()))
                    .setRowsOut(countOf(box, now, StepMetrics::rowsOut))
                    .setRowsWaiting(countOf(box, now, StepMetrics::rowsWaiting))
                    .setLate(steps.stream().mapToLong(StepMetrics::late).sum())
                    .setBad(steps.stream().mapToLong(StepMetrics::bad).sum())
                    .setStateBytes(
                            steps.stream().mapToLong(StepMetrics::stateBytes).sum())
                    .setOutageMs(
                            flows
                                    ? steps.stream()
                                            .mapToLong(step -> step.outage().toMillis())
                                            .max()
                                            .orElse(0)
                                    : 0);
            now.inputs().stream()
                    .filter(input -> box.steps().contains(input.name()))
                    .forEach(input -> describeInput(input, node));
            for (String input : box.inputs()) {
                JobEdge.Builder edge = detail.addEdgesBuilder()
                        .setFrom(input)
                        .setTo(box.id())
                        .setRowsPerSecond(flows ? rates.getOrDefault(input, 0.0) : 0);
                ringOf(diagram.get(input), box)
                        .ifPresent(
                                ring -> edge.setRingSlots(ring.ringSlots()).setRingDepth(flows ? ring.ringDepth() : 0));
            }
        }
        markBottlenecks(detail.getEdgesBuilderList());
        now.rules()
                .forEach(rule -> detail.addRulesBuilder()
                        .setName(rule.name())
                        .setStep(rule.step())
                        .setHits(rule.hits()));
        return detail;
    }

    TapResponse.Builder tap(TapRequest request, long nowNs) {
        JobDiagram.Box box = request.getNode().isEmpty() ? diagram.last() : diagram.get(request.getNode());
        return box.tap().read(request, box.fields(), flows(), nowNs).setNode(box.id());
    }

    WhyReader.Tapped tapped(String node) {
        JobDiagram.Box box = diagram.get(node);
        return new WhyReader.Tapped(box.output(), box.fields());
    }

    void closeIdleTaps(long nowNs) {
        diagram.all().forEach(box -> box.tap().closeIfIdle(nowNs));
    }

    /** A full ring fills those before it, so only the last on a way says where the job is held back. Each edge comes after those that lead to it. */
    static void markBottlenecks(List<JobEdge.Builder> edges) {
        Set<String> heldBack = new HashSet<>();
        for (int i = edges.size() - 1; i >= 0; i--) {
            JobEdge.Builder edge = edges.get(i);
            boolean isFull = edge.getRingDepth() * 2 > edge.getRingSlots();
            edge.setBottleneck(isFull && !heldBack.contains(edge.getTo()));
            if (isFull || heldBack.contains(edge.getTo())) {
                heldBack.add(edge.getFrom());
            }
        }
    }

    private static void describeInput(InputMetrics input, JobNode.Builder node) {
        node.setRetainedBytes(input.retainedBytes().orElse(0))
                .setEarly(input.early())
                .setFirstEarly(input.firstEarly().orElse(""))
                .setOutOfOrdernessNs(input.outOfOrderness().toNanos());
    }

    private boolean flows() {
        return job.state() == JobState.RUNNING || job.state() == JobState.STOPPING;
    }

    /** Where a source leads straight to a sink that has a thread, the sink's ring is the one to show unless only the other is full. */
    private Optional<StageMetrics> ringOf(JobDiagram.Box from, JobDiagram.Box to) {
        return Stream.concat(
                        Stream.of(to).filter(box -> box.kind().equals(FlowNode.Kind.SINK.label())),
                        Stream.of(from).filter(box -> box.inputs().isEmpty()))
                .flatMap(box -> backlogOf(box.inputs().isEmpty() ? box.steps().get(0) : box.id()).stream())
                .max(Comparator.comparing(ring -> ring.ringDepth() * 2 > ring.ringSlots()));
    }

    private Optional<StageMetrics> backlogOf(String step) {
        try {
            return job.backlogOf(step);
        } catch (IllegalArgumentException goneInAnUpdate) {
            return Optional.empty();
        }
    }

    private static long countOf(JobDiagram.Box box, JobMetrics metrics, ToLongFunction<StepMetrics> count) {
        return metrics.steps().stream()
                .filter(step -> step.name().equals(box.output()))
                .mapToLong(count)
                .sum();
    }

    private static long sum(JobMetrics metrics, ToLongFunction<InputMetrics> count) {
        return metrics.inputs().stream().mapToLong(count).sum();
    }
}
