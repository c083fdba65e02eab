/** From the server's text to rows. */
@NullMarked
package io.millrace.connectors.postgres.internal.decode;

import org.jspecify.annotations.NullMarked;
