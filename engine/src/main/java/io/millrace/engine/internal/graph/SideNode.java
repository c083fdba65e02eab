package io.millrace.engine.internal.graph;

import io.millrace.row.Schema;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Where rows that left the main flow come back out. */
public final class SideNode extends Node {
    /** Why the rows left. */
    public enum Kind {
        LATE,
        LATE_RIGHT,
        BAD
    }

    private final Kind kind;
    private final @Nullable OperatorNode operator;

    SideNode(String name, Schema schema, Kind kind, @Nullable OperatorNode operator) {
        super(name, List.of(), schema, Set.of());
        this.kind = kind;
        this.operator = operator;
    }

    /** Whether it carries this kind of row for this operator; null stands for the whole pipeline. */
    public boolean carries(Kind wanted, @Nullable OperatorNode of) {
        return kind == wanted && operator == of;
    }

    @Override
    public String detail() {
        return kind.name().toLowerCase(Locale.ROOT).replace('_', ' ') + " rows"
                + (operator == null ? "" : " of " + operator.name());
    }

    /** The step whose rows these are; null for the whole pipeline's dead letters. */
    public @Nullable OperatorNode operator() {
        return operator;
    }
}
