package io.millrace.operators;

import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One key's map. This and the rows that it gives are valid until the function returns, on that thread. Only Millrace implements this interface. */
public interface MapState {
    /** A row of NULLs of the keys' schema, to fill and pass to the other methods. */
    RowWriter newKey();

    /** The number of entries. */
    int size();

    /** The key's value, or null. */
    @Nullable
    Row get(Row key);

    /** The key's value to change in place. It is all NULL if there was none. */
    RowWriter edit(Row key);

    /** Keeps a copy of this value for the key. */
    void put(Row key, Row value);

    /** Removes the key, and says whether it was there. */
    boolean remove(Row key);

    /** Visits each key and value, in order of insertion. The action may remove keys. */
    void forEach(BiConsumer<Row, Row> action);

    /** Removes every entry. */
    void clear();
}
