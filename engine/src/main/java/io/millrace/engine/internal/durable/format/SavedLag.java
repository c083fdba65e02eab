package io.millrace.engine.internal.durable.format;

import io.millrace.row.Schema;

/**
 * One of a step's lags as a journal records it, which is enough to read its state once a later pipeline has other lags. Immutable.
 *
 * @param name its field, by which messages know it
 * @param meaning a hash of its call
 * @param kept the schema of a remembered value
 */
public record SavedLag(String name, String meaning, Schema kept, int rows) {
    /** Whether both remember the same values. */
    public boolean isSameAs(SavedLag other) {
        return meaning.equals(other.meaning) && kept.equals(other.kept) && rows == other.rows;
    }
}
