/** Hand-written code with no engine in it: how fast the work can be done at all. */
@NullMarked
package io.millrace.bench.floor;

import org.jspecify.annotations.NullMarked;
