/** Rings of rows on the Disruptor's sequencers, and the threads that read them. Not public API. */
@NullMarked
package io.millrace.ringbuffer.internal;

import org.jspecify.annotations.NullMarked;
