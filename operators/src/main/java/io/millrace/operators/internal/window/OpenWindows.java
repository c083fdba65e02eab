package io.millrace.operators.internal.window;

import io.millrace.state.internal.OffHeapMap;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.TimerQueue;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.function.Supplier;
import org.agrona.collections.Long2ObjectHashMap;

/** The windows that hold rows, each with its own map of groups, by their end. Maps are used again, so this makes no garbage. */
final class OpenWindows {
    private final Long2ObjectHashMap<OffHeapMap> byEndNs = new Long2ObjectHashMap<>();
    private final ArrayDeque<OffHeapMap> spare = new ArrayDeque<>();
    private final Supplier<OffHeapMap> newMap;
    private final TimerQueue ends;

    OpenWindows(StateStore store, Supplier<OffHeapMap> newMap) {
        this.newMap = newMap;
        this.ends = new TimerQueue(store);
    }

    OffHeapMap open(long endNs) {
        OffHeapMap groups = byEndNs.get(endNs);
        if (groups == null) {
            groups = spare.isEmpty() ? newMap.get() : spare.removeLast();
            ends.add(endNs, 0, 0);
            byEndNs.put(endNs, groups);
        }
        return groups;
    }

    boolean hasEndUpTo(long timeNs) {
        return ends.nextTimeNs() <= timeNs && !ends.isEmpty();
    }

    long firstEndNs() {
        return ends.nextTimeNs();
    }

    OffHeapMap first() {
        return Objects.requireNonNull(byEndNs.get(firstEndNs()));
    }

    void closeFirst() {
        OffHeapMap groups = first();
        groups.recycle();
        spare.addLast(groups);
        byEndNs.remove(firstEndNs());
        ends.removeNext();
    }
}
