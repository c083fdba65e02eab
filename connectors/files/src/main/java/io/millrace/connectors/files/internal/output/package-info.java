/** The bytes of output files: where a journaled job stands in one, and writes that leave whole rows. */
@NullMarked
package io.millrace.connectors.files.internal.output;

import org.jspecify.annotations.NullMarked;
