/** The graph that every front end builds. Not public API. */
@NullMarked
package io.millrace.engine.internal.graph;

import org.jspecify.annotations.NullMarked;
