/** The server's one port: the control API, health, metrics and the console's files. */
@NullMarked
package io.millrace.server.internal.http;

import org.jspecify.annotations.NullMarked;
