/** The server: its start, its settings and its token. */
@NullMarked
package io.millrace.server.internal;

import org.jspecify.annotations.NullMarked;
