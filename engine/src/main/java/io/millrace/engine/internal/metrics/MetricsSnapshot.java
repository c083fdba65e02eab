package io.millrace.engine.internal.metrics;

import io.millrace.engine.InputMetrics;
import io.millrace.engine.JobMetrics;
import io.millrace.engine.RuleMetrics;
import io.millrace.engine.StageMetrics;
import io.millrace.engine.StepMetrics;
import io.millrace.row.internal.Suggestions;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.HdrHistogram.Histogram;

/** A {@link JobMetrics}. */
public record MetricsSnapshot(
        List<InputMetrics> inputs,
        List<StepMetrics> steps,
        List<RuleMetrics> rules,
        List<StageMetrics> stages,
        long rowsOut,
        long badResults,
        long lateResults,
        long stateBytes,
        Histogram latencyNs)
        implements JobMetrics {

    record Step(
            String name,
            long rowsIn,
            long rowsOut,
            long rowsWaiting,
            long late,
            long bad,
            long shed,
            long stateBytes,
            long retries,
            Duration outage,
            Optional<String> outageCause)
            implements StepMetrics {}

    record Hits(String name, String step, long hits) implements RuleMetrics {}

    /** A {@link StageMetrics}. */
    public record Stage(String name, int ringSlots, long ringDepth, Duration blocked) implements StageMetrics {}

    @Override
    public long rowsWaiting() {
        return steps.stream().mapToLong(StepMetrics::rowsWaiting).sum();
    }

    @Override
    public InputMetrics input(String name) {
        return named("input", name, inputs, InputMetrics::name);
    }

    @Override
    public StepMetrics step(String name) {
        return named("step", name, steps, StepMetrics::name);
    }

    @Override
    public RuleMetrics rule(String name) {
        List<String> owners = rules.stream()
                .filter(rule -> rule.name().equals(name))
                .map(RuleMetrics::step)
                .toList();
        if (owners.size() > 1) {
            throw new IllegalArgumentException("the steps " + owners + " each have a rule '" + name
                    + "': pick one from rules(), or give them names of their own");
        }
        return named("rule", name, rules, RuleMetrics::name);
    }

    @Override
    public Histogram latencyNs() {
        return latencyNs.copy();
    }

    @Override
    public String toString() {
        return inputs + ", " + rowsOut + " out, " + badResults + " bad results, " + lateResults + " late results, "
                + stateBytes + " bytes of state";
    }

    /** The one of this name. It throws {@link IllegalArgumentException}, with a suggestion, if there is none. */
    public static <T> T named(String kind, String name, List<T> all, Function<T, String> nameOf) {
        return all.stream()
                .filter(each -> nameOf.apply(each).equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("there is no " + kind + " '" + name + "'. "
                        + Suggestions.hint(name, all.stream().map(nameOf).toList(), kind + "s")));
    }
}
