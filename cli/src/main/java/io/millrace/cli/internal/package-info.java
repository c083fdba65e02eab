/** The millrace command. Its verbs and flags are promised; these classes are not. */
@NullMarked
package io.millrace.cli.internal;

import org.jspecify.annotations.NullMarked;
