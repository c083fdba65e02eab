/** Database tables as a pipeline's outputs and lookup tables. The JDBC driver is the embedder's to add. */
@NullMarked
package io.millrace.connectors.jdbc;

import org.jspecify.annotations.NullMarked;
