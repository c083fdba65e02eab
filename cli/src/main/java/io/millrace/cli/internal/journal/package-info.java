/** The verbs that read a journal: {@code replay} and {@code journal}. */
@NullMarked
package io.millrace.cli.internal.journal;

import org.jspecify.annotations.NullMarked;
