package io.millrace.bench.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.bench.workload.Amounts;
import io.millrace.bench.workload.W1;
import io.millrace.bench.workload.W1Strings;
import io.millrace.bench.workload.Workload;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The events of W1 or W2, as engines that work on objects take them. Immutable. */
public final class PeerEvents {
    public static final int WINDOW_MS = (int) (W1.WINDOW_NS / Amounts.NS_PER_MS);

    private final Amounts workload;
    private final long lapMs;

    /** By number. There are none for millions of keys, where boxing one costs less than fetching it. */
    private final Object @Nullable [] keys;

    public PeerEvents(Workload workload) {
        this.workload = (Amounts) workload;
        this.lapMs = this.workload.lapNs / Amounts.NS_PER_MS;
        this.keys = workload instanceof W1Strings strings
                ? strings.names
                : Arrays.stream(this.workload.keys).allMatch(key -> key < W1.KEYS)
                        ? LongStream.range(0, W1.KEYS).boxed().toArray()
                        : null;
    }

    /** The digest of a result whose key came from {@link #key}. */
    public static long digest(boolean windowed, Object key, long count, long sum) {
        long number = key instanceof String name ? W1Strings.keyOf(name.getBytes(UTF_8)) : (Long) key;
        return windowed ? Amounts.windowDigest(number, count, sum) : Amounts.digest(number, count, sum);
    }

    /** True for W1, false for W2. */
    public boolean windowed() {
        return workload instanceof W1;
    }

    public Class<?> keyType() {
        return workload instanceof W1Strings ? String.class : Long.class;
    }

    public int perLap() {
        return workload.eventsPerLap();
    }

    /** An object, since each of these engines keeps its keys as such. */
    public Object key(int index) {
        long key = workload.keys[index];
        return keys == null ? (Object) key : keys[(int) key];
    }

    public long amount(int index) {
        return workload.amounts[index];
    }

    public long timeMs(long lap, int index) {
        return lap * lapMs + workload.offsetsNs[index] / Amounts.NS_PER_MS;
    }
}
