package io.millrace.engine;

import io.millrace.operators.Window;

/** A stream whose rows are grouped by key fields. Only Millrace implements this interface. */
public interface KeyedStream {
    /** Puts each key's rows into windows. */
    WindowedStream window(Window window);
}
