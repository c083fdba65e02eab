package io.millrace.bench.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.bench.workload.Amounts;
import io.millrace.bench.workload.W1;
import io.millrace.bench.workload.W1Strings;
import io.millrace.bench.workload.Workload;
import org.jspecify.annotations.Nullable;

/** The events of W1 or W2, as engines that work on objects take them. Immutable. */
public final class Events {
    public static final int WINDOW_MS = (int) (W1.WINDOW_NS / Amounts.NS_PER_MS);

    private final Amounts workload;
    private final long lapMs;
    private final String @Nullable [] names;

    public Events(Workload workload) {
        this.workload = (Amounts) workload;
        this.lapMs = this.workload.lapNs / Amounts.NS_PER_MS;
        this.names = workload instanceof W1Strings strings ? strings.names : null;
    }

    /** The digest of a result whose key came from {@link #key}. */
    public static long digest(Object key, long count, long sum) {
        return Amounts.digest(
                key instanceof String name ? W1Strings.keyOf(name.getBytes(UTF_8)) : (Long) key, count, sum);
    }

    /** True for W1, false for W2. */
    public boolean windowed() {
        return workload instanceof W1;
    }

    public Class<?> keyType() {
        return names == null ? Long.class : String.class;
    }

    public int perLap() {
        return workload.eventsPerLap();
    }

    /** Boxed here once, since each of these engines keeps its keys as objects. */
    public Object key(int index) {
        long key = workload.keys[index];
        return names == null ? (Object) key : names[(int) key];
    }

    public long amount(int index) {
        return workload.amounts[index];
    }

    public long timeMs(long lap, int index) {
        return lap * lapMs + workload.offsetsNs[index] / Amounts.NS_PER_MS;
    }
}
