package io.millrace.engine;

import io.millrace.operators.Aggregate;
import io.millrace.operators.KeyedFunction;
import io.millrace.operators.Reducer;
import io.millrace.operators.RowPattern;
import io.millrace.operators.State;
import io.millrace.operators.Window;
import io.millrace.row.Schema;
import java.time.Duration;

/** A stream whose rows are grouped by key fields. Only Millrace implements this interface. */
public interface KeyedStream {
    /** The schema of these rows, with the fields of a key that a function made. */
    Schema schema();

    /**
     * Shares the next step's keys out among this many threads, up to 64, each of which calls that step's functions. The output is
     * the same for any number. An inline job ignores it.
     */
    KeyedStream partitions(int count);

    /**
     * Makes the next step forget a key's state this long after its last row or timer, by the stream's time. It is for steps whose
     * keys would otherwise stay for ever: running results, keyed functions, count and global windows, and look-backs over rows.
     */
    KeyedStream stateTtl(Duration timeToLive);

    /**
     * Gives, for every row, its key's result so far: the key fields, then the aggregates. Where the rows are such running results
     * themselves, even filtered or mapped, each replaces the last of its own key, and gives a result for the group that it leaves too.
     * That step ignores {@link #partitions}.
     */
    RowStream aggregate(Aggregate... aggregates);

    /** Gives, for every row, its key's accumulator so far: the key fields, then the accumulator's. Of running results, it folds the current ones anew. */
    RowStream reduce(Schema accumulator, Reducer reducer);

    /** Runs a function that has timers, and these states, for each key. */
    RowStream process(Schema output, KeyedFunction function, State<?>... states);

    /**
     * Drops a row if one of its key has passed whose time is within this of its own, before or after, ends included. A dropped row
     * does not extend that time. A row more than this behind the watermark is late.
     */
    RowStream deduplicate(Duration within);

    /** The same, and sends the late rows to a sink. */
    RowStream deduplicate(Duration within, Sink lateRows);

    /**
     * Gives the matches of a pattern in each key's rows, which are first put in order of time: the key fields, then the measures. A match leaves
     * as soon as it is final. A row that is before its key's last is late.
     */
    RowStream match(RowPattern pattern);

    /** The same, and sends the late rows to a sink. */
    RowStream match(RowPattern pattern, Sink lateRows);

    /** Answers every row at once with exact aggregates over its key's recent rows, itself among them. */
    LookBack lookBack();

    /** Puts each key's rows into windows. */
    WindowedStream window(Window window);

    /**
     * Pairs each row with every right row of equal key whose time is from {@code from} to {@code to} after its own, ends included; a negative bound
     * is before it. Matches leave at once, and an unmatched row when the watermark rules a match out.
     */
    IntervalJoin intervalJoin(KeyedStream right, Duration from, Duration to);

    /**
     * Pairs each row with the latest right row of its key at or before its time, ties going to the last to arrive. It leaves once the right stream's
     * watermark has passed its time.
     */
    AsOfJoin asOfJoin(KeyedStream right);

    /** Pairs each row, at once, with the row that a table holds for its key at that moment. Each row of {@code table} replaces its key's. */
    LookupJoin lookupJoin(KeyedStream table);
}
