/** One stage's chain of operators, and the operators that the engine adds to it. */
@NullMarked
package io.millrace.engine.internal.stage;

import org.jspecify.annotations.NullMarked;
