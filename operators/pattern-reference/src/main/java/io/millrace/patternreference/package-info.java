/** Random row patterns, and their answers by plain backtracking. Not public API. */
@NullMarked
package io.millrace.patternreference;

import org.jspecify.annotations.NullMarked;
