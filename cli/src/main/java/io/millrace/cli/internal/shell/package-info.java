/** The shell, which runs pipes and SQL from a prompt or a script in its own process. */
@NullMarked
package io.millrace.cli.internal.shell;

import org.jspecify.annotations.NullMarked;
