package io.millrace.engine.internal.graph;

import io.millrace.operators.internal.OperatorFactory;
import io.millrace.row.Schema;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A step that turns rows into rows. */
public final class OperatorNode extends Node {
    /**
     * A checked step.
     *
     * @param traits those that it gives its stream; a step that delays rows is one that uses their time
     * @param badRows its own failure policy, if it has one
     */
    public record Step(
            Schema output,
            String detail,
            Set<Trait> traits,
            @Nullable BadRowSpec badRows,
            OperatorFactory factory) {
        Step(Schema output, String detail, OperatorFactory factory) {
            this(output, detail, Set.of(), null, factory);
        }
    }

    private final Step step;

    OperatorNode(String name, List<Node> upstream, Step step) {
        // A step that never waits gives rows for its first stream alone.
        super(
                name,
                upstream,
                step.traits().contains(Trait.DELAYED) ? upstream : upstream.subList(0, 1),
                step.output(),
                step.traits());
        this.step = step;
    }

    public OperatorFactory factory() {
        return step.factory();
    }

    public @Nullable BadRowSpec badRows() {
        return step.badRows();
    }

    @Override
    public String detail() {
        return step.detail();
    }
}
