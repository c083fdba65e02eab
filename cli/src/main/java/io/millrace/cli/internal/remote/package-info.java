/** The verbs that drive a server through its control API. */
@NullMarked
package io.millrace.cli.internal.remote;

import org.jspecify.annotations.NullMarked;
