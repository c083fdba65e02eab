/** The care that a journal takes with its files, for what a host stores beside it. */
@NullMarked
package io.millrace.journal;

import org.jspecify.annotations.NullMarked;
