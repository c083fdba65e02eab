package io.millrace.engine;

import io.millrace.operators.Window;
import java.time.Duration;

/** A stream whose rows are grouped by key fields. Only Millrace implements this interface. */
public interface KeyedStream {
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
