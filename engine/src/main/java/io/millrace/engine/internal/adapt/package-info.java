/** Sources and sinks of Java objects. Not public API. */
@NullMarked
package io.millrace.engine.internal.adapt;

import org.jspecify.annotations.NullMarked;
