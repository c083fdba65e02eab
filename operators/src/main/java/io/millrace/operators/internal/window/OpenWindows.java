package io.millrace.operators.internal.window;

import io.millrace.state.internal.Fields;
import io.millrace.state.internal.OffHeapMap;
import io.millrace.state.internal.StateStore;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** The windows that hold rows, each with its own map of groups, by their number. Maps are used again, so this makes no garbage. */
final class OpenWindows {
    private static final int MAX_SPARE_MAPS = 1024;

    private final Long2ObjectHashMap<OffHeapMap> byNumber = new Long2ObjectHashMap<>();
    private final ArrayDeque<OffHeapMap> spare = new ArrayDeque<>();
    private final Groups groups;

    OpenWindows(Groups groups) {
        this.groups = groups;
    }

    @Nullable
    OffHeapMap find(long window) {
        return byNumber.get(window);
    }

    List<Long> numbers() {
        return byNumber.keySet().stream().sorted().toList();
    }

    OffHeapMap open(long window) {
        OffHeapMap map =
                spare.isEmpty() ? groups.keys.newMap(groups.store, groups.aggregator.sizeBytes()) : spare.removeLast();
        byNumber.put(window, map);
        return map;
    }

    void persist(Fields fields) {
        List<Long> numbers = numbers();
        int count = fields.keep(numbers.size());
        for (int i = 0; i < count; i++) {
            long window = fields.keep(fields.isLoading() ? 0L : numbers.get(i));
            (fields.isLoading() ? open(window) : Objects.requireNonNull(find(window))).persist(fields);
        }
    }

    void close(long window) {
        OffHeapMap map = Objects.requireNonNull(byNumber.remove(window));
        if (groups.aggregator.ownsBlocks()) {
            for (long group = map.first(); group != StateStore.NONE; group = map.next(group)) {
                groups.aggregator.release(group);
            }
        }
        map.recycle();
        if (spare.size() < MAX_SPARE_MAPS) {
            spare.addLast(map);
        }
    }
}
