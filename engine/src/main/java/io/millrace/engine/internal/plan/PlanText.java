package io.millrace.engine.internal.plan;

import io.millrace.engine.internal.graph.Node;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Spells a plan for people. */
public final class PlanText {
    private PlanText() {}

    public static String of(Plan plan) {
        StringBuilder text = new StringBuilder("pipeline " + plan.name() + "\n");
        int number = 1;
        for (Plan.Stage stage : plan.stages()) {
            text.append("\nstage ")
                    .append(number++)
                    .append(": ")
                    .append(thread(stage.thread()))
                    .append('\n');
            for (Node node : stage.nodes()) {
                String from = node.upstream().stream().map(Node::name).collect(Collectors.joining(", "));
                text.append("  ")
                        .append(node.name())
                        .append(from.isEmpty() ? "" : " <- " + from)
                        .append(": ")
                        .append(node.detail())
                        .append('\n');
                text.append("      (").append(node.schema()).append(")\n");
            }
        }
        plan.warnings()
                .forEach(warning -> text.append("\nwarning: ").append(warning).append('\n'));
        return text.toString();
    }

    private static String thread(Plan.@Nullable ThreadSpec thread) {
        if (thread == null) {
            return "inline, on the publishing thread";
        }
        return "thread " + thread.name()
                + (thread.cpu().isPresent() ? ", pinned to CPU " + thread.cpu().getAsInt() : ", not pinned")
                + ", " + thread.waitStrategy().name().toLowerCase(Locale.ROOT) + " wait"
                + "\n  ring: " + thread.slots() + " slots of " + thread.slotBytes() + " bytes, "
                + (thread.manyProducers() ? "many producers" : "one producer");
    }
}
