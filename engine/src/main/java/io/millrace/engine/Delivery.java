package io.millrace.engine;

/** What a sink can know about the row that it is being given. It is valid until that call returns. Only Millrace implements this interface. */
public interface Delivery {
    /** The row's number among this sink's, from 1. With a journal it goes on across restarts, and recovery and replay give the same. */
    long id();

    /** The number of the entry that caused the row. */
    long sequence();

    /** How often the row's window has fired before for its key; 0 for a first result, and for a row of no window. */
    int revision();

    /** Whether recovery made the row again, so that the sink may have had it before the restart. */
    boolean mayBeRepeat();
}
