/** The fluent API, which checks each step and adds it to the graph. */
@NullMarked
package io.millrace.engine.internal.fluent;

import org.jspecify.annotations.NullMarked;
