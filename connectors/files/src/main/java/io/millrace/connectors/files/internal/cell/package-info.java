/** The values of one record as text, and their exact conversion to a row's fields. */
@NullMarked
package io.millrace.connectors.files.internal.cell;

import org.jspecify.annotations.NullMarked;
