package io.millrace.engine;

import io.millrace.operators.AsyncMapper;
import io.millrace.operators.RowFlatMapper;
import io.millrace.operators.RowMapper;
import io.millrace.operators.RowPredicate;
import io.millrace.operators.Rule;
import io.millrace.operators.Window;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.time.Duration;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** The rows at one point of a {@link Pipeline}. Several steps may read one stream. Only Millrace implements this interface. */
public interface RowStream {
    /** The schema of these rows, from which later steps take their field handles. */
    Schema schema();

    /** Names the step that gives this stream, for errors and plans. */
    RowStream named(String name);

    /** Keeps the rows that pass. */
    RowStream filter(RowPredicate predicate);

    /** Turns each row into a row of another schema, or drops it. The new row keeps the old one's time. */
    RowStream map(Schema output, RowMapper mapper);

    /** Turns each row into any number of rows, which keep its time. */
    RowStream flatMap(Schema output, RowFlatMapper mapper);

    /** Like {@link #flatMap}, for work that is expected to fail now and then: its bad rows follow a policy of its own. */
    RowStream process(Schema output, RowFlatMapper function, FailurePolicy policy);

    /**
     * Like {@link #map}, for a function that calls out. Rows and watermarks keep their order, and the stream waits while
     * {@code maxInFlight} rows, up to 4,096, are unanswered. A call that outlasts the timeout is cancelled, and makes a bad row. In
     * an inline job, replies go on during a later publish, {@link Job#poll} or {@link Job#close}.
     */
    RowStream mapAsync(Schema output, AsyncMapper mapper, int maxInFlight, Duration timeout);

    /**
     * Delays rows so that they pass evenly, no faster than this. It drops none. As the only step after an input it holds the
     * producers back; elsewhere it starts a stage, and holds back the rows of that stage and later ones.
     */
    RowStream rateLimit(double rowsPerSecond);

    /**
     * Spreads the stateless step that gives this stream over this many threads, up to 64, which all call its function. Rows keep
     * their order. Neighbours with the same number share their threads. An inline job ignores it.
     */
    RowStream parallelism(int threads);

    /** Runs the steps that follow on another thread. An inline job ignores it. */
    RowStream stage();

    /** Shows each row to an observer, and passes it on. The row is valid until the call returns. */
    RowStream peek(Consumer<Row> observer);

    /**
     * Passes on this many rows, and then ends every input of the job, which fires its windows and stops it. Rows that were already published
     * by then are counted as shed.
     */
    RowStream take(long rows);

    /**
     * These rows and those of other streams with the same schema, in the order that they come. The watermark is the least of theirs,
     * leaving out those that have ended or are idle.
     */
    RowStream union(RowStream... others);

    /**
     * Passes every row on, as it was answered, and lets earlier steps keep what it changed only if the condition holds. So a refused order doesn't
     * use up its limit. A row that a filter stops before this step is not kept either.
     *
     * @param guarded the names of those steps, or of all their aggregates. With none, it guards every running aggregate, look-back,
     *     deduplication and keyed function that these rows have passed since a window, a timed join, {@code flatMap} or {@code mapAsync}.
     */
    RowStream commitWhen(RowPredicate condition, String... guarded);

    /**
     * Adds a JSON field with the names of the rules that hold for each row, as an array in the rules' order. Each rule has {@linkplain
     * JobMetrics#rules a counter}. {@link Rule#noneHolds} and {@link Rule#holds} test the field.
     */
    RowStream rules(String field, List<Rule> rules);

    /** Like {@link #rules(String, List)}. */
    default RowStream rules(String field, Rule... rules) {
        return rules(field, List.of(rules));
    }

    /** Adds a reusable run of steps: {@code trades.through(Rules::largeOnly)}. */
    default RowStream through(UnaryOperator<RowStream> fragment) {
        return fragment.apply(this);
    }

    /** Groups rows by these fields. With none, all rows have one key. In a window, NULL is a key like any other. */
    KeyedStream keyBy(String... fields);

    /** Groups rows by a key that a function fills, starting from all NULL. The key's fields are added to the end of each row. */
    KeyedStream keyBy(Schema key, BiConsumer<Row, RowWriter> function);

    /** Puts all rows into windows, as one group. */
    WindowedStream window(Window window);

    /** Sends these rows to a sink. */
    void to(Sink sink);

    /** Sends these rows to a sink that errors and plans call by this name. */
    void to(String name, Sink sink);

    /** Makes this stream's row the answer of {@link Publisher#check}. It must follow its input row at once, so not through a window. */
    void reply();
}
