package io.millrace.engine.internal.graph;

import io.millrace.row.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where rows that left the main flow come back out: one operator's late rows, or the pipeline's dead letters. */
public final class SideNode extends Node {
    private final @Nullable OperatorNode lateOf;

    SideNode(String name, Schema schema, @Nullable OperatorNode lateOf) {
        super(name, List.of(), schema);
        this.lateOf = lateOf;
    }

    /** The operator whose late rows these are; null for dead letters. */
    public @Nullable OperatorNode lateOf() {
        return lateOf;
    }

    @Override
    public String detail() {
        return lateOf == null ? "bad rows" : "late rows of " + lateOf.name();
    }
}
