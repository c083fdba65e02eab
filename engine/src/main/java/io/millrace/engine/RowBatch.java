package io.millrace.engine;

import io.millrace.row.RowWriter;

/** Rows collected to be published together. It belongs to its {@link Publisher}'s thread. Only Millrace implements this interface. */
public interface RowBatch {
    /** Adds a row of NULLs to fill. It is valid until the next call of this method, or until the batch is published. */
    RowWriter add();

    /** The same, for a row with a {@linkplain Publisher#publish(long) position}. */
    RowWriter add(long position);

    /** The rows added since the batch was last published. */
    int size();

    /** Whether it has to be published before another row is added. */
    boolean isFull();

    /** Takes back the row that {@link #add} just gave, as after a setter has refused a value. Left in, it would be published half filled. */
    void removeLast();

    /** Takes back every row. */
    void clear();
}
