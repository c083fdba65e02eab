package io.millrace.engine.internal.graph;

import io.millrace.operators.RowMapper;
import io.millrace.row.Schema;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Where rows that left the main flow come back out. */
public final class SideNode extends Node {
    /** Why the rows left. */
    public enum Kind {
        LATE,
        LATE_RIGHT,
        BAD
    }

    /**
     * One place at which rows leave.
     *
     * @param operator null stands for the whole pipeline
     * @param converter if not null, makes rows of the node's schema from them; it never fails
     */
    public record Tap(
            Kind kind,
            @Nullable OperatorNode operator,
            @Nullable Supplier<RowMapper> converter) {}

    private final List<Tap> taps;

    SideNode(String name, Schema schema, Kind kind, @Nullable OperatorNode operator) {
        this(name, schema, List.of(new Tap(kind, operator, null)));
    }

    SideNode(String name, Schema schema, List<Tap> taps) {
        super(name, List.of(), schema, Set.of());
        this.taps = taps;
    }

    public List<Tap> taps() {
        return taps;
    }

    @Override
    public String detail() {
        return taps.stream()
                .map(tap -> tap.kind.name().toLowerCase(Locale.ROOT).replace('_', ' ') + " rows"
                        + (tap.operator == null ? "" : " of " + tap.operator.name()))
                .collect(Collectors.joining(", "));
    }
}
