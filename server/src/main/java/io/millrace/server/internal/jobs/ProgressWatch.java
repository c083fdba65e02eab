package io.millrace.server.internal.jobs;

import io.millrace.engine.InputMetrics;
import io.millrace.engine.JobMetrics;
import io.millrace.engine.StepMetrics;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.FlowNode;
import io.millrace.server.internal.api.Obstacle;
import io.millrace.server.internal.api.Obstacle.Reason;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells from a running job's metrics what holds it up. Its {@link LiveJob}'s monitor guards it. */
final class ProgressWatch {
    /** A shorter standstill is an ordinary pause. */
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final Flow flow;
    private final Map<String, Mark> sinks = new HashMap<>();
    private final Map<String, Mark> inputs = new HashMap<>();

    /** How far a sink's rows or an input's watermark had got at a time, and the input's rows then. */
    private record Mark(Object progress, long rows, long clockNs) {}

    ProgressWatch(Flow flow) {
        this.flow = flow;
    }

    /** Notes what has moved. */
    void sample(JobMetrics now, long clockNs) {
        for (StepMetrics step : now.steps()) {
            if (step.rowsWaiting() == 0) {
                sinks.remove(step.name());
            } else {
                note(sinks, step.name(), new Mark(step.rowsOut(), 0, clockNs));
            }
        }
        now.inputs().forEach(input -> note(inputs, input.name(), new Mark(input.watermark(), input.read(), clockNs)));
    }

    List<Obstacle> obstacles(JobMetrics now, long clockNs, long timeMs) {
        List<Obstacle> found = new ArrayList<>();
        for (StepMetrics step : now.steps()) {
            Duration stall = step.rowsWaiting() == 0
                    ? Duration.ZERO
                    : standstill(sinks.get(step.name()), step.rowsOut(), clockNs);
            if (step.outageCause().isPresent()) {
                found.add(Obstacles.at(
                        flow,
                        step.name(),
                        Reason.UNAVAILABLE,
                        step.outageCause().get(),
                        timeMs - step.outage().toMillis()));
            } else if (stall.compareTo(PATIENCE) >= 0) {
                found.add(Obstacles.at(
                        flow,
                        step.name(),
                        Reason.STALLED,
                        "rows wait for it, and its write has neither ended nor failed",
                        timeMs - stall.toMillis()));
            }
        }
        // A job that is held up reads nothing, so its inputs only seem quiet.
        for (InputMetrics input : found.isEmpty() ? now.inputs() : List.<InputMetrics>of()) {
            Mark mark = inputs.get(input.name());
            Duration silence = standstill(mark, input.watermark(), clockNs);
            if (mark != null && silence.compareTo(PATIENCE) >= 0 && holdsResultsBack(input, silence, now)) {
                found.add(Obstacles.at(
                        flow,
                        input.name(),
                        Reason.QUIET_INPUT,
                        (input.read() == mark.rows
                                        ? "it has no new rows"
                                        : "its rows don't move its watermark, as when one partition has none")
                                + ", and results that are due wait for it: to go on without it, set the source's \"idleTimeout\"",
                        timeMs - silence.toMillis()));
            }
        }
        return found;
    }

    /** Whether a result would be out by now, had the input's time kept up with the clock or with an input that it meets. */
    private boolean holdsResultsBack(InputMetrics input, Duration silence, JobMetrics now) {
        Instant own = input.watermark().map(time -> time.plus(silence)).orElse(Instant.MAX);
        Stream<Instant> others = now.inputs().stream()
                .filter(other -> meet(input.name(), other.name()))
                .flatMap(other -> other.watermark().stream());
        return input.awaitedWatermark()
                .filter(due -> Stream.concat(Stream.of(own), others).anyMatch(time -> !time.isBefore(due)))
                .isPresent();
    }

    private boolean meet(String input, String other) {
        return flow.nodes().stream()
                .filter(flow::isLeaf)
                .anyMatch(leaf -> flow.sourcesOf(leaf).stream()
                        .map(FlowNode::name)
                        .toList()
                        .containsAll(List.of(input, other)));
    }

    private static void note(Map<String, Mark> marks, String name, Mark now) {
        marks.merge(name, now, (before, later) -> before.progress.equals(later.progress) ? before : later);
    }

    private static Duration standstill(@Nullable Mark mark, Object progress, long clockNs) {
        return mark == null || !mark.progress.equals(progress)
                ? Duration.ZERO
                : Duration.ofNanos(clockNs - mark.clockNs);
    }
}
