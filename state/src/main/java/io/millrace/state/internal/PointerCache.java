package io.millrace.state.internal;

import org.jspecify.annotations.Nullable;

/**
 * A structure that caches raw pointers into its store's pages, and must be told when they go stale. The store's thread
 * owns it.
 */
public abstract class PointerCache {

    // An intrusive list, so that registering with the store allocates nothing.
    @Nullable
    PointerCache nextInStore;

    @Nullable
    PointerCache previousInStore;

    protected abstract void forgetPointers();
}
