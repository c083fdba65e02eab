/** How values, rows and messages are written as text, in any format. */
@NullMarked
package io.millrace.connectors.files.internal.text;

import org.jspecify.annotations.NullMarked;
