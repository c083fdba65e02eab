/** Errors and warnings as data, which each front end words for its own users. */
@NullMarked
package io.millrace.row.diagnostic;

import org.jspecify.annotations.NullMarked;
