/** JDBC behind a destination and a source. */
@NullMarked
package io.millrace.connectors.jdbc.internal;

import org.jspecify.annotations.NullMarked;
