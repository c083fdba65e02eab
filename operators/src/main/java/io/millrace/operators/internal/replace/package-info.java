/** Aggregates over running results, each of which replaces its key's earlier one. */
@NullMarked
package io.millrace.operators.internal.replace;

import org.jspecify.annotations.NullMarked;
