package io.millrace.connectors.files.internal.text;

import io.millrace.row.Row;
import io.millrace.row.Schema;

/** Appends rows to a text, in one format. */
public interface RowFormatter {
    /** Appends the row and its line break. */
    void append(Row row);

    /** Tells formats that have no header apart. It enters a file's position, so it can never change. */
    default String tag() {
        return "";
    }

    /** Makes a formatter, which appends any header at once. */
    @FunctionalInterface
    interface Factory {
        RowFormatter start(Schema schema, StringBuilder text);
    }
}
