/** A PostgreSQL table's changes, read by logical replication. */
@NullMarked
package io.millrace.connectors.postgres;

import org.jspecify.annotations.NullMarked;
