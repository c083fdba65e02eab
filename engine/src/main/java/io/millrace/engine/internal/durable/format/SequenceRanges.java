package io.millrace.engine.internal.durable.format;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;

/**
 * A set of sequences. Immutable.
 *
 * @param bounds rising: the first sequence of each range, and then the first after it
 */
public record SequenceRanges(List<Long> bounds) {
    public static final SequenceRanges NONE = new SequenceRanges(List.of());

    /** Takes rising sequences. */
    public static SequenceRanges of(LongStream sequences) {
        List<Long> bounds = new ArrayList<>();
        sequences.forEachOrdered(sequence -> {
            if (!bounds.isEmpty() && bounds.get(bounds.size() - 1) == sequence) {
                bounds.remove(bounds.size() - 1);
            } else {
                bounds.add(sequence);
            }
            bounds.add(sequence + 1);
        });
        return new SequenceRanges(List.copyOf(bounds));
    }

    public boolean isEmpty() {
        return bounds.isEmpty();
    }

    /** {@link Long#MAX_VALUE} if there is none. */
    long first() {
        return isEmpty() ? Long.MAX_VALUE : bounds.get(0);
    }

    boolean contains(long sequence) {
        if (sequence < first() || sequence >= bounds.get(bounds.size() - 1)) {
            return false;
        }
        int found = Collections.binarySearch(bounds, sequence);
        return (found >= 0 ? found : -found - 2) % 2 == 0;
    }
}
