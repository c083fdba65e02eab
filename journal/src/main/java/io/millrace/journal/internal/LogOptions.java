package io.millrace.journal.internal;

import java.util.function.BiFunction;

/**
 * How a log is written.
 *
 * @param forcesEachFrame whether an append returns only once the frame is on disk
 * @param segmentBytes the size after which a new segment begins
 * @param segmentNs the same for the time since its first frame
 * @param reserveBytes the free space that the log leaves on its disk
 * @param threads makes a helper thread from its name and its work
 */
public record LogOptions(
        boolean forcesEachFrame,
        long segmentBytes,
        long segmentNs,
        long reserveBytes,
        BiFunction<String, Runnable, Thread> threads) {
    public static final long MAX_SEGMENT_BYTES = 64 << 20;
}
