/** Event time and watermarks of inputs. Not public API. */
@NullMarked
package io.millrace.engine.internal.time;

import org.jspecify.annotations.NullMarked;
