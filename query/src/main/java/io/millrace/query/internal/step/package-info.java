/** The functions that queries run on the engine's keyed-process and flat-map operators. One thread owns each instance. */
@NullMarked
package io.millrace.query.internal.step;

import org.jspecify.annotations.NullMarked;
