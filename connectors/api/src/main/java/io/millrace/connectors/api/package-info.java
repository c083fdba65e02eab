/** The interface through which the command, pipeline files, the server and the console use a connector. */
@NullMarked
package io.millrace.connectors.api;

import org.jspecify.annotations.NullMarked;
