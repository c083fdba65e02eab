/** How a graph is split into stages. Not public API. */
@NullMarked
package io.millrace.engine.internal.plan;

import org.jspecify.annotations.NullMarked;
