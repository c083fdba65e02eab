/** Compares two versions of a pipeline by what they read and write. */
@NullMarked
package io.millrace.server.internal.versions;

import org.jspecify.annotations.NullMarked;
