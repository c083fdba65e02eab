package io.millrace.engine.tooling;

import io.millrace.row.Field;
import io.millrace.row.Row;
import java.util.List;

/** Reads the event time of one input's rows, as a job does. One thread owns it. Only Millrace implements this interface. */
public interface EventTimeReader {
    /** The time's name, with dots where it lies inside JSON. */
    String name();

    /** The field that holds the time. */
    Field field();

    /** The JSON keys that lead from that field to the time. */
    List<String> path();

    /** The unit of a time that is a number; 0 if none was given. */
    long unitNs();

    /** The time in epoch nanoseconds. It throws {@code BadRowException} if the row has none. */
    long timeNsOf(Row row);
}
