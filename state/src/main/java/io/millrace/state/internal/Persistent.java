package io.millrace.state.internal;

/** A structure whose on-heap fields are part of a checkpoint. Its own thread calls it, between two entries. */
@FunctionalInterface
public interface Persistent {
    /** Passes each such field through {@link SavedFields#keep}. When loading, the store's pages are already in place. */
    void persist(SavedFields fields);
}
