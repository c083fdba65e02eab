/** The command's streams, exit codes, tables and progress line. */
@NullMarked
package io.millrace.cli.internal.terminal;

import org.jspecify.annotations.NullMarked;
