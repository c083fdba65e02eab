/** Remembers the answers to checks that have a request id, so that a retry changes nothing. */
@NullMarked
package io.millrace.engine.internal.request;

import org.jspecify.annotations.NullMarked;
