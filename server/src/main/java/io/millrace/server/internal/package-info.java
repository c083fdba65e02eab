/** The server's start, and checking files with no server. */
@NullMarked
package io.millrace.server.internal;

import org.jspecify.annotations.NullMarked;
