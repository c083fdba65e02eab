/** A server's settings, and what its pipelines may reach: the allowed folders and the named connections. */
@NullMarked
package io.millrace.server.internal.access;

import org.jspecify.annotations.NullMarked;
