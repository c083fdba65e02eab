package io.millrace.query.internal.plan;

import io.millrace.engine.internal.graph.GraphStream;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The rows of an input or of a query, whose fields are its columns.
 *
 * @param isTable whether they all come from tables
 * @param declared the options of its first input's declaration, which hold where a query has none of its own
 * @param nulls the positions of the columns that are a bare NULL, and so fit any type
 */
record Relation(GraphStream stream, List<TimeColumn> times, boolean isTable, Options declared, Set<Integer> nulls) {

    /**
     * A column that holds the row's time.
     *
     * @param path the keys that lead to it, where it lies inside JSON
     * @param offsetNs how much later than the row's time it is
     * @param unit its unit, if it may be a number
     */
    record TimeColumn(
            int index,
            List<String> path,
            long offsetNs,
            @Nullable TimeUnit unit) {}

    Relation with(GraphStream next) {
        return new Relation(next, times, isTable, declared, nulls);
    }
}
