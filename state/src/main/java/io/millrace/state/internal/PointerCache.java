package io.millrace.state.internal;

import org.jspecify.annotations.Nullable;

/** A structure that keeps raw pointers into its store's pages, and has to hear when they go stale. The store's thread owns it. */
public abstract class PointerCache {

    // The store links these itself, so that listing one allocates nothing.
    @Nullable
    PointerCache nextInStore;

    @Nullable
    PointerCache previousInStore;

    protected abstract void forgetPointers();
}
