package io.millrace.operators.internal.logical;

import io.millrace.row.internal.FlatRow;
import java.util.List;
import java.util.stream.Stream;

/**
 * The state of one partition of a step, in the logical form. Reading it allocates, and changes nothing that a result depends on. It is
 * read on its own thread, between entries, and all that it gives is valid until the next.
 */
public interface StateSource {
    /** The namespace of a step that has only one. */
    long ONLY_NAMESPACE = 0;

    /**
     * A key, as a row of the step's first key selector in which only the key's fields are set, and what is held for it.
     */
    record Entry(FlatRow key, StateValues values) {}

    /** What belongs to no key, such as the watermark. */
    StateValues stepValues();

    /** The sets of keys that it keeps apart, in rising order. A tumbling window has one for each open window, under that window's number. */
    default List<Long> namespaces() {
        return List.of(ONLY_NAMESPACE);
    }

    /** A namespace's keys, in the order of their map. */
    default Stream<Entry> entries(long namespace) {
        return Stream.empty();
    }
}
