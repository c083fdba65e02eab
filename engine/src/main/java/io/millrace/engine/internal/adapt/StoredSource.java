package io.millrace.engine.internal.adapt;

import io.millrace.engine.Source;
import java.io.IOException;

/** A source that can tell that all its rows exist already, so that a job may read many before it passes them on. */
public interface StoredSource extends Source {
    /** Whether {@link #next} never waits for a row to be written. */
    boolean isStored();

    /** Whether it can be read from its start again, as a regular file can. */
    default boolean canRewind() {
        return false;
    }

    /** Goes back to before its first record. Only for one that {@link #canRewind}. */
    default void rewind() throws IOException {
        throw new UnsupportedOperationException();
    }
}
