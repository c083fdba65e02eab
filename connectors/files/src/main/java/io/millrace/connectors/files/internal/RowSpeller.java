package io.millrace.connectors.files.internal;

import io.millrace.row.Row;
import io.millrace.row.Schema;

/** Appends rows to a text, in one format. */
public interface RowSpeller {
    /** Appends the row and its line break. */
    void append(Row row);

    /** Makes a speller, which appends any header at once. */
    @FunctionalInterface
    interface Factory {
        RowSpeller start(Schema schema, StringBuilder text);
    }
}
