package io.millrace.operators.internal.descriptor;

import org.jspecify.annotations.Nullable;

/**
 * The later steps that would give a wrong result for some of a table's changes, each as a message names it.
 *
 * @param againstUpdates one that would count a row and its update; null if there is none
 * @param againstDeletes one that would keep a deleted row; null if there is none
 */
public record ChangeLimits(
        @Nullable String againstUpdates, @Nullable String againstDeletes) {
    public static final ChangeLimits NONE = new ChangeLimits(null, null);
}
