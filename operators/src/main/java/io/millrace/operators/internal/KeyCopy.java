package io.millrace.operators.internal;

import io.millrace.row.Row;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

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
}
