/** The options that several verbs share. */
@NullMarked
package io.millrace.cli.internal.options;

import org.jspecify.annotations.NullMarked;
