/** Turns the paths, addresses and settings that users write into sources and sinks, for the command and the server alike. */
@NullMarked
package io.millrace.pipelines.internal.endpoint;

import org.jspecify.annotations.NullMarked;
