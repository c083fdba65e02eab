/** How threads wait on the rings between them. */
@NullMarked
package io.millrace.ringbuffer;

import org.jspecify.annotations.NullMarked;
