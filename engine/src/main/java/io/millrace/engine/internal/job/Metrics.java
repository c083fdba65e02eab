package io.millrace.engine.internal.job;

import io.millrace.engine.InputMetrics;
import io.millrace.engine.JobMetrics;
import io.millrace.row.internal.Suggestions;
import java.util.List;
import java.util.function.Function;

/** A {@link JobMetrics}. */
record Metrics(List<InputMetrics> inputs, long rowsOut, long badResults, long lateResults, long stateBytes)
        implements JobMetrics {
    @Override
    public InputMetrics input(String name) {
        return named(name, inputs, InputMetrics::name);
    }

    static <T> T named(String name, List<T> inputs, Function<T, String> nameOf) {
        return inputs.stream()
                .filter(input -> nameOf.apply(input).equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("there is no input '" + name + "'. "
                        + Suggestions.hint(name, inputs.stream().map(nameOf).toList(), "inputs")));
    }
}
