package io.millrace.operators.internal.logical;

import io.millrace.state.internal.Persistent;

/** State that is restored only to be read: first its store's pages, and then its fields, through {@link #persist}. */
public interface SavedLayout extends Persistent, StateSource {}
