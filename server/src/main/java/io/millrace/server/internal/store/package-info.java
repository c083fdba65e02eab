/** The server's folder. */
@NullMarked
package io.millrace.server.internal.store;

import org.jspecify.annotations.NullMarked;
