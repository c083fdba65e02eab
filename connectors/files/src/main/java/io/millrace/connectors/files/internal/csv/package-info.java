/** CSV: finding the table in a file, inferring its types, reading it and writing it. */
@NullMarked
package io.millrace.connectors.files.internal.csv;

import org.jspecify.annotations.NullMarked;
