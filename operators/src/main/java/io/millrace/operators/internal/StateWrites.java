package io.millrace.operators.internal;

import io.millrace.row.internal.FlatRow;
import org.jspecify.annotations.Nullable;

/**
 * Hears what a user's code stores in one part of a step's state, so that an update can tell whether another version of that code stores the same. A
 * change is some words and rows, and then {@link #end}. The operator's thread owns it.
 */
public interface StateWrites {
    /** Nothing need be told while it is off. */
    boolean isOn();

    void add(long word);

    /** A stored row, or null for none. */
    void add(@Nullable FlatRow row);

    /** The key of a row that the step takes. */
    void addKeyOf(FlatRow row);

    void end();
}
