package io.millrace.engine.internal.adapt;

import io.millrace.engine.Source;

/** A source that can tell that all its rows exist already, so that a job may read many before it passes them on. */
public interface StoredSource extends Source {
    /** Whether {@link #next} never waits for a row to be written. */
    boolean isStored();
}
