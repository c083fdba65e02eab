/** Assembles a job from a definition, for the command, the shell, a server and an embedding program alike. */
@NullMarked
package io.millrace.pipelines.internal.host;

import org.jspecify.annotations.NullMarked;
