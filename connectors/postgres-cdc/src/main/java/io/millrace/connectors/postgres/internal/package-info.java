/** The connector, as the command, pipeline files and the server find it. */
@NullMarked
package io.millrace.connectors.postgres.internal;

import org.jspecify.annotations.NullMarked;
