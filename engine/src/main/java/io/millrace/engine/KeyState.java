package io.millrace.engine;

import io.millrace.operators.ListState;
import io.millrace.operators.MapState;
import io.millrace.operators.State;
import io.millrace.operators.ValueState;
import io.millrace.row.Row;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A copy of what one step held for one key, from {@link Job#readState}. Immutable. Only Millrace implements this interface. */
public interface KeyState {
    /**
     * What the step would give now: a running result, a look-back's answers as of the key's latest row, the results so far of
     * its open windows (of a sliding window, the next), or a lookup table's row. Empty for a key that the step doesn't hold.
     */
    List<Row> rows();

    /** A keyed function's value. */
    Optional<Row> value(State<ValueState> state);

    /** A keyed function's list. */
    List<Row> list(State<ListState> state);

    /** A keyed function's map, in order of insertion. */
    Map<Row, Row> map(State<MapState> state);

    /** All of a keyed function's values and lists, by their names. A value is a list of one row. */
    Map<String, List<Row>> lists();

    /** All of a keyed function's maps, by their names. */
    Map<String, Map<Row, Row>> maps();

    /** The times of a keyed function's timers of both kinds, earliest first. */
    List<Instant> timers();
}
