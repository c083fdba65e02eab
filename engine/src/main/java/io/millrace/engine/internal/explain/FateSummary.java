package io.millrace.engine.internal.explain;

import io.millrace.engine.Explanation;
import io.millrace.engine.Explanation.Fate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Words what became of a row, from its steps. */
public final class FateSummary {
    private FateSummary() {}

    public static Fate fateOf(List<Explanation.Step> steps) {
        return steps.stream()
                .map(Explanation.Step::fate)
                .min(Comparator.naturalOrder())
                .orElse(Fate.PASSED);
    }

    /** {@code uncounted} names the values whose steps took the row back. */
    public static String of(List<Explanation.Step> steps, List<String> uncounted) {
        Fate fate = fateOf(steps);
        List<String> sinks = steps.stream()
                .filter(step -> step.fate() == Fate.OUTPUT)
                .map(step -> "'" + step.name() + "'")
                .distinct()
                .toList();
        String reached = "It reached " + String.join(" and ", sinks) + ".";
        List<String> sentences = new ArrayList<>();
        steps.stream()
                .filter(step -> step.fate() == fate)
                .findFirst()
                .ifPresent(step -> sentences.add(
                        switch (fate) {
                            case BAD -> "It was bad at '" + step.name() + "': " + step.reason() + ".";
                            case LATE -> "It was late for '" + step.name() + "': " + step.reason() + ".";
                            case REFUSED -> "It was not committed, by '" + step.name() + "' (" + step.detail() + ").";
                            case OUTPUT -> reached;
                            case WAITING ->
                                "It still waits in '" + step.name() + "' at the journal's end: " + step.reason() + ".";
                            case STORED -> "It went into '" + step.name() + "': " + step.reason() + ".";
                            case FILTERED ->
                                "It was stopped by '" + step.name() + "' (" + step.detail() + "): " + step.reason()
                                        + ".";
                            case UNDONE, COMMITTED, PASSED -> "It reached no sink.";
                        }));
        if (!uncounted.isEmpty()) {
            sentences.add("It left no trace in " + String.join(", ", uncounted) + ".");
        }
        if (fate != Fate.OUTPUT && !sinks.isEmpty()) {
            sentences.add(reached);
        }
        List<String> hits = steps.stream()
                .flatMap(step -> step.rules().stream())
                .filter(rule -> Boolean.TRUE.equals(rule.holds()))
                .map(Explanation.RuleOutcome::name)
                .distinct()
                .toList();
        if (steps.stream().anyMatch(step -> !step.rules().isEmpty())) {
            sentences.add(hits.isEmpty() ? "No rule held." : "Rules that held: " + String.join(", ", hits) + ".");
        }
        return sentences.isEmpty() ? "It reached no sink." : String.join(" ", sentences);
    }
}
