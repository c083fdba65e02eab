package io.millrace.bench.peers;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** A key's count and sum: the accumulator that an engine keeps, and its result. The engine's thread owns it. */
public class Total {
    private @Nullable Object key;
    private long count;
    private long sum;

    public final Total add(Object eventKey, long amount) {
        if (key == null) {
            key = eventKey;
        }
        count++;
        sum += amount;
        return this;
    }

    public final Total merge(Total other) {
        if (key == null) {
            key = other.key;
        }
        count += other.count;
        sum += other.sum;
        return this;
    }

    public final Total clear() {
        count = 0;
        sum = 0;
        return this;
    }

    public final boolean isEmpty() {
        return count == 0;
    }

    public final long digest(boolean windowed) {
        return PeerEvents.digest(windowed, requireNonNull(key), count, sum);
    }
}
