package io.millrace.engine.internal.context;

import io.millrace.engine.KeyState;
import io.millrace.engine.internal.label.FieldLabels;
import io.millrace.operators.ListState;
import io.millrace.operators.MapState;
import io.millrace.operators.State;
import io.millrace.operators.ValueState;
import io.millrace.operators.internal.logical.KeyCopy;
import io.millrace.operators.internal.logical.Stateful;
import io.millrace.row.Row;
import io.millrace.row.internal.FlatRow;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** The only implementation of {@link KeyState}. */
public record KeyStateCopy(String step, KeyCopy copy) implements KeyState {
    public static KeyState of(String step, FieldLabels labels, Stateful operator, FlatRow keyRow) {
        KeyCopy own = KeyCopy.of(operator, keyRow);
        UnaryOperator<List<Row>> shown =
                rows -> rows.stream().flatMap(row -> labels.show(row).stream()).toList();
        Map<String, List<Row>> lists = new LinkedHashMap<>();
        own.lists().forEach((name, rows) -> lists.put(labels.of(name), shown.apply(rows)));
        return new KeyStateCopy(step, new KeyCopy(shown.apply(own.rows()), lists, own.maps(), own.timers()));
    }

    @Override
    public List<Row> rows() {
        return List.copyOf(copy.rows());
    }

    @Override
    public Optional<Row> value(State<ValueState> state) {
        return copy.lists().getOrDefault(state.name(), List.of()).stream().findFirst();
    }

    @Override
    public List<Row> list(State<ListState> state) {
        return copy.lists().getOrDefault(state.name(), List.of());
    }

    @Override
    public Map<Row, Row> map(State<MapState> state) {
        return copy.maps().getOrDefault(state.name(), Map.of());
    }

    @Override
    public Map<String, List<Row>> lists() {
        return Collections.unmodifiableMap(copy.lists());
    }

    @Override
    public Map<String, Map<Row, Row>> maps() {
        return Collections.unmodifiableMap(copy.maps());
    }

    @Override
    public List<Instant> timers() {
        return List.copyOf(copy.timers());
    }

    @Override
    public String toString() {
        return step + ": " + copy;
    }
}
