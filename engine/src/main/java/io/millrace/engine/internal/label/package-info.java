/** The names under which users are shown a step's values. */
@NullMarked
package io.millrace.engine.internal.label;

import org.jspecify.annotations.NullMarked;
