package io.millrace.operators;

import io.millrace.row.Row;
import io.millrace.row.RowWriter;

/** One key's list. This and the rows that it gives are valid until the function returns, on that thread. Only Millrace implements this interface. */
public interface ListState {
    /** The number of rows. */
    int size();

    /** A row, counted from 0, in constant time. */
    Row get(int index);

    /** Adds a row of NULLs at the end, to fill. */
    RowWriter add();

    /** Adds a copy of this row at the end. */
    void add(Row row);

    /** Removes the first row, which must be there. */
    void removeFirst();

    /** Removes every row. */
    void clear();
}
