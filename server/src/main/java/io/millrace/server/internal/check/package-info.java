/** Checks and previews pipeline files, and compiles them for a server's jobs. */
@NullMarked
package io.millrace.server.internal.check;

import org.jspecify.annotations.NullMarked;
