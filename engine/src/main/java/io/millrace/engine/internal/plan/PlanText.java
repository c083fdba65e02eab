package io.millrace.engine.internal.plan;

import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.StepWork;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Formats a plan for people. */
public final class PlanText {
    private PlanText() {}

    public static String of(Plan plan) {
        StringBuilder text = new StringBuilder("pipeline " + plan.name() + "\n");
        int number = 1;
        for (Plan.Stage stage : Stream.concat(plan.stages().stream(), plan.sinkStages().stream())
                .toList()) {
            stage.workers().forEach(workers -> text.append(describe(workers)));
            text.append("\nstage " + number++ + ": " + thread(stage.thread()) + "\n");
            stage.nodes().forEach(node -> text.append(describe(node)));
        }
        plan.warnings().forEach(warning -> text.append("\nwarning: " + warning + "\n"));
        return text.toString();
    }

    private static String describe(Plan.WorkerGroup workers) {
        return "\n" + workers.threads().size()
                + (workers.head().work() instanceof StepWork.Keyed ? " partitions:\n" : " parallel threads:\n")
                + workers.threads().stream()
                        .map(thread -> "  " + placement(thread) + "\n")
                        .collect(Collectors.joining())
                + workers.nodes().stream().map(PlanText::describe).collect(Collectors.joining());
    }

    private static String describe(Node node) {
        String from = node.upstream().stream().map(Node::name).collect(Collectors.joining(", "));
        return "  " + node.name() + (from.isEmpty() ? "" : " <- " + from) + ": " + node.detail()
                + (isCompiled(node) ? " [compiled]" : "") + "\n      (" + node.schema() + ")\n";
    }

    private static boolean isCompiled(Node node) {
        return node instanceof OperatorNode step
                && step.work() instanceof StepWork.ByOperator work
                && work.spec().isCompiled();
    }

    private static String thread(Plan.@Nullable ThreadSpec thread) {
        if (thread == null) {
            return "inline, on the publishing thread";
        }
        return placement(thread) + "\n  ring: " + thread.slots() + " slots of " + thread.slotBytes() + " bytes, "
                + (thread.manyProducers() ? "many producers" : "one producer");
    }

    private static String placement(Plan.ThreadSpec thread) {
        return "thread " + thread.name()
                + (thread.cpu().isPresent() ? ", pinned to CPU " + thread.cpu().getAsInt() : ", not pinned")
                + ", " + thread.waitStrategy().name().toLowerCase(Locale.ROOT) + " wait";
    }
}
