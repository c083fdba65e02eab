package io.millrace.engine;

/** What a sink can know about the row that it is being given. It is valid until that call returns. Only Millrace implements this interface. */
public interface Delivery {
    /** The {@link #eventTimeNs} of a row that has none. */
    long NO_TIME = Long.MIN_VALUE;

    /** The row's number among this sink's, from 1. With a journal it goes on across restarts, and recovery and replay give the same. */
    long id();

    /** The number of the entry that caused the row. */
    long sequence();

    /**
     * The row's event time in nanoseconds since 1970, which for a window's result is 1 ns before the window's end. It is {@link #NO_TIME} on
     * processing time, and for late rows and dead letters.
     */
    long eventTimeNs();

    /** How often the row's window has fired before for its key; 0 for a first result, and for a row of no window. */
    int revision();

    /** Whether recovery made the row again, so that the sink may have had it before the restart. */
    boolean mayBeRepeat();
}
