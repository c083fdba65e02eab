/** What {@code millrace bench} measures with: a user's rows, sent lap after lap to a job and to a bare ring. */
@NullMarked
package io.millrace.cli.internal.bench;

import org.jspecify.annotations.NullMarked;
