package io.millrace.state.internal;

/** Something whose fields on the Java heap belong to a checkpoint. Its own thread calls it, between two entries. */
@FunctionalInterface
public interface Persistent {
    /** Passes each such field through {@link SavedFields#keep}. When loading, the store's pages are already in place. */
    void persist(SavedFields fields);
}
