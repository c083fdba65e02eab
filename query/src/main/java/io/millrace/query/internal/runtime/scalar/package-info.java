/** What the functions of numbers, encodings and hashes do for each row, and how any function reads a pattern or a unit. */
@NullMarked
package io.millrace.query.internal.runtime.scalar;

import org.jspecify.annotations.NullMarked;
