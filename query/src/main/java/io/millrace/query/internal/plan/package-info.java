/** Checks a script, and turns it into the engine's steps. No other package of this module knows the engine's internals. */
@NullMarked
package io.millrace.query.internal.plan;

import org.jspecify.annotations.NullMarked;
