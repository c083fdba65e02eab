package io.millrace.engine;

import io.millrace.operators.RowMapper;
import io.millrace.operators.RowPredicate;
import io.millrace.operators.Window;
import io.millrace.row.Schema;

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

    /** Groups rows by these fields. NULL is a key like any other. */
    KeyedStream keyBy(String... fields);

    /** Puts all rows into windows, as one group. */
    WindowedStream window(Window window);

    /** Sends these rows to a sink. */
    void to(Sink sink);

    /** Sends these rows to a sink that errors and plans call by this name. */
    void to(String name, Sink sink);

    /** Makes this stream's row the answer of {@link Publisher#check}. It must follow its input row at once, so not through a window. */
    void reply();
}
