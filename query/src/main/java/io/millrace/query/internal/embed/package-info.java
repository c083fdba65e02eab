/** Turns Maps, records and JSON text into a query's rows, and its results into Maps. */
@NullMarked
package io.millrace.query.internal.embed;

import org.jspecify.annotations.NullMarked;
