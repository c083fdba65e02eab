package io.millrace.engine.internal.metrics;

import io.millrace.engine.InputMetrics;
import io.millrace.engine.InvalidPipelineException;
import io.millrace.engine.Job;
import io.millrace.engine.JobMetrics;
import io.millrace.engine.JobState;
import io.millrace.engine.RuleMetrics;
import io.millrace.engine.StageMetrics;
import io.millrace.engine.StepMetrics;
import java.lang.management.ManagementFactory;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.HdrHistogram.Histogram;

/** A job's metrics in the platform's MBean server: one bean for the job, and one for each input, step, rule and stage. */
public final class JobBeans implements AutoCloseable {
    private final MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    private final List<ObjectName> registered = new ArrayList<>();

    private JobBeans() {}

    /** Registers the beans. A second running job of one name is refused. */
    public static JobBeans register(String name, Job job) {
        JobBeans beans = new JobBeans();
        String prefix = "io.millrace:job=" + value(name) + ",type=";
        JobMetrics first = job.metrics();
        try {
            beans.add(prefix + "Job", () -> ofJob(job.state(), job.metrics()));
            for (InputMetrics input : first.inputs()) {
                beans.add(
                        prefix + "Input,name=" + value(input.name()),
                        () -> ofInput(job.metrics().input(input.name())));
            }
            for (StepMetrics step : first.steps()) {
                beans.add(
                        prefix + "Step,name=" + value(step.name()),
                        () -> ofStep(job.metrics().step(step.name())));
            }
            for (int i = 0; i < first.rules().size(); i++) {
                int index = i;
                RuleMetrics rule = first.rules().get(i);
                beans.add(
                        prefix + "Rule,step=" + value(rule.step()) + ",name=" + value(rule.name()),
                        () -> Map.of("Hits", job.metrics().rules().get(index).hits()));
            }
            for (int i = 0; i < first.stages().size(); i++) {
                int index = i;
                beans.add(
                        prefix + "Stage,name=" + value(first.stages().get(i).name()),
                        () -> ofStage(job.metrics().stages().get(index)));
            }
        } catch (JMException e) {
            beans.close();
            throw new InvalidPipelineException(
                    "can't show job '" + name + "' in JMX (" + e + "): give each running job a name of its own", e);
        }
        return beans;
    }

    @Override
    public void close() {
        for (ObjectName name : registered) {
            try {
                server.unregisterMBean(name);
            } catch (JMException e) {
                System.getLogger("io.millrace.engine")
                        .log(System.Logger.Level.DEBUG, "the host has removed " + name, e);
            }
        }
    }

    private void add(String name, Supplier<Map<String, Object>> attributes) throws JMException {
        registered.add(server.registerMBean(new ReadOnlyBean(attributes), new ObjectName(name))
                .getObjectName());
    }

    private static String value(String text) {
        return text.matches("[\\w.-]+") ? text : ObjectName.quote(text);
    }

    private static Map<String, Object> ofJob(JobState state, JobMetrics job) {
        Histogram latencyNs = job.latencyNs();
        return Map.ofEntries(
                Map.entry("State", state.name()),
                Map.entry("RowsOut", job.rowsOut()),
                Map.entry("RowsWaiting", job.rowsWaiting()),
                Map.entry("BadResults", job.badResults()),
                Map.entry("LateResults", job.lateResults()),
                Map.entry("StateBytes", job.stateBytes()),
                Map.entry("LatencySamples", latencyNs.getTotalCount()),
                Map.entry("LatencyP50Ns", latencyNs.getValueAtPercentile(50)),
                Map.entry("LatencyP99Ns", latencyNs.getValueAtPercentile(99)),
                Map.entry("LatencyP999Ns", latencyNs.getValueAtPercentile(99.9)),
                Map.entry("LatencyMaxNs", latencyNs.getMaxValue()));
    }

    private static Map<String, Object> ofInput(InputMetrics input) {
        return Map.ofEntries(
                Map.entry("Read", input.read()),
                Map.entry("Processed", input.processed()),
                Map.entry("Bad", input.bad()),
                Map.entry("Late", input.late()),
                Map.entry("Shed", input.shed()),
                Map.entry("Repeats", input.repeats()),
                Map.entry("Early", input.early()),
                Map.entry("OutOfOrdernessNs", input.outOfOrderness().toNanos()),
                Map.entry(
                        "AwaitedWatermark",
                        input.awaitedWatermark().map(Instant::toString).orElse("")),
                Map.entry("Watermark", input.watermark().map(Instant::toString).orElse("")),
                Map.entry(
                        "LagMs", input.lag().map(lag -> (double) lag.toMillis()).orElse(Double.NaN)),
                Map.entry("RetainedBytes", input.retainedBytes().orElse(0)));
    }

    private static Map<String, Object> ofStep(StepMetrics step) {
        return Map.of(
                "RowsIn",
                step.rowsIn(),
                "RowsOut",
                step.rowsOut(),
                "RowsWaiting",
                step.rowsWaiting(),
                "Late",
                step.late(),
                "Bad",
                step.bad(),
                "Shed",
                step.shed(),
                "StateBytes",
                step.stateBytes(),
                "Retries",
                step.retries(),
                "OutageMs",
                step.outage().toMillis(),
                "OutageCause",
                step.outageCause().orElse(""));
    }

    private static Map<String, Object> ofStage(StageMetrics stage) {
        return Map.of(
                "RingSlots", stage.ringSlots(),
                "RingDepth", stage.ringDepth(),
                "BlockedNs", stage.blocked().toNanos());
    }
}
