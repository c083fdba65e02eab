package io.millrace.operators.internal.logical;

import io.millrace.row.Row;
import io.millrace.row.internal.FlatRow;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * What an operator holds for one key, on the heap. One thread fills it, and then hands it over.
 *
 * @param lists by the state's name; a value is a list of one
 */
public record KeyCopy(
        List<Row> rows, Map<String, List<Row>> lists, Map<String, Map<Row, Row>> maps, List<Instant> timers) {
    public KeyCopy() {
        this(new ArrayList<>(), new LinkedHashMap<>(), new LinkedHashMap<>(), new ArrayList<>());
    }

    /** Copies the user-visible state of this row's key. */
    public static KeyCopy of(Stateful operator, FlatRow key) {
        KeyCopy copy = new KeyCopy();
        for (long namespace : operator.namespaces()) {
            StateValues values = operator.find(namespace, key);
            if (values != null && values.has(StateValues.RESULTS)) {
                ((List<?>) Objects.requireNonNull(values.get(StateValues.RESULTS)))
                        .forEach(row -> copy.rows.add((Row) row));
            } else if (values != null) {
                copy.addStates(values.values("states"));
                Stream.of("timers", "clockTimers")
                        .filter(values::has)
                        .flatMap(name -> values.list(name).stream())
                        .map(timer -> Instant.ofEpochSecond(0, timer.number("time")))
                        .sorted()
                        .forEach(copy.timers::add);
            }
        }
        return copy;
    }

    private void addStates(StateValues states) {
        for (String name : states.names()) {
            StateValues state = states.values(name);
            if (state.has("map")) {
                Map<Row, Row> entries = new LinkedHashMap<>();
                state.list("map")
                        .forEach(entry -> entries.put(
                                entry.row("key").copy(), entry.row("row").copy()));
                maps.put(name, Collections.unmodifiableMap(entries));
            } else {
                List<StateValues> holders =
                        state.has("list") ? state.list("list") : state.get("row") == null ? List.of() : List.of(state);
                lists.put(
                        name,
                        holders.stream()
                                .<Row>map(holder -> holder.row("row").copy())
                                .toList());
            }
        }
    }
}
