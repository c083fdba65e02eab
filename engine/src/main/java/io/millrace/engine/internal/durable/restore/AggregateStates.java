package io.millrace.engine.internal.durable.restore;

import io.millrace.operators.internal.aggregate.AggregateSpec;
import io.millrace.operators.internal.aggregate.Computations;
import io.millrace.operators.internal.logical.StateCodecs;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.logical.Stateful;
import io.millrace.row.internal.FlatRow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads what some of a step's aggregates hold for a key, in a form that can be compared. Their results say too little: the sets {1} and {2} have
 * one count, and a sliding window shows only its next result. One thread owns it.
 */
final class AggregateStates {
    /** A sliding window's totals of its panes, which it keeps or not by all the aggregates that it has. */
    private static final Set<String> TOTALS = Set.of("upToPivot", "sincePivot");

    /** Where a pane or a session lies. */
    private static final Set<String> BOUNDS = Set.of(StateCodecs.START, "end");

    private final List<AggregateSpec> aggregates;

    AggregateStates(List<AggregateSpec> aggregates) {
        this.aggregates = aggregates;
    }

    List<Object> of(Stateful operator, FlatRow key) {
        List<Object> held = new ArrayList<>();
        for (long namespace : operator.namespaces()) {
            StateValues values = operator.find(namespace, key);
            if (values != null) {
                held.add(namespace);
                collect(values, held);
            }
        }
        return held;
    }

    /** Leaves out the bookkeeping, such as the numbers of rows, which depends on where playing began. */
    private void collect(StateValues values, List<Object> held) {
        for (String name : values.names()) {
            Object value = TOTALS.contains(name) ? null : values.get(name);
            if (value instanceof StateValues states && name.equals("aggregates")) {
                aggregates.forEach(each -> held.add(contentOf(states.get(each.toString()), each)));
            } else if (value instanceof StateValues inner) {
                collect(inner, held);
            } else if (value instanceof List) {
                StateValues.listOf(value).forEach(each -> collect(each, held));
            } else if (value != null && BOUNDS.contains(name)) {
                held.add(value);
            }
        }
    }

    private static Object contentOf(@Nullable Object value, AggregateSpec aggregate) {
        if (value instanceof StateValues values) {
            Map<String, Object> content = new HashMap<>();
            for (String name : values.names()) {
                if (isPresenceFlag(name, aggregate)) {
                    content.put(name, values.number(name) != 0);
                } else if (!name.equals("number")) {
                    content.put(name, contentOf(values.get(name), aggregate));
                }
            }
            return content;
        }
        if (value instanceof List) {
            // A set's order depends on which of two sessions was merged into the other.
            return StateValues.listOf(value).stream()
                    .collect(Collectors.groupingBy(each -> contentOf(each, aggregate), Collectors.counting()));
        }
        if (value instanceof FlatRow row) {
            return row.copy();
        }
        return value instanceof byte[] bytes
                ? HexFormat.of().formatHex(bytes)
                : Objects.requireNonNullElse(value, List.of());
    }

    /** Such a word counts the values or is one bit, by the aggregates beside it. */
    private static boolean isPresenceFlag(String name, AggregateSpec aggregate) {
        return name.equals("seen") || (name.equals("count") && Computations.isSum(aggregate.computation()));
    }
}
