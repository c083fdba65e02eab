/** Sources and sinks for CSV and JSON Lines. Start at {@link io.millrace.connectors.files.FileSources}. */
@NullMarked
package io.millrace.connectors.files;

import org.jspecify.annotations.NullMarked;
