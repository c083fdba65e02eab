package io.millrace.engine.internal.graph;

import io.millrace.operators.internal.OperatorFactory;
import io.millrace.row.Schema;
import java.util.List;

/** A step that turns rows into rows. */
public final class OperatorNode extends Node {
    /**
     * A checked step.
     *
     * @param delays whether it holds rows back, as a window does
     */
    public record Step(Schema output, String detail, boolean delays, OperatorFactory factory) {}

    private final Step step;

    OperatorNode(String name, Node upstream, Step step) {
        super(name, List.of(upstream), step.output());
        this.step = step;
    }

    public OperatorFactory factory() {
        return step.factory();
    }

    @Override
    public String detail() {
        return step.detail();
    }

    @Override
    public boolean isDelayed() {
        return step.delays() || super.isDelayed();
    }
}
