package io.millrace.operators.internal.window;

import io.millrace.operators.internal.key.KeyLayout;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.map.KeyTable;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The windows that hold rows, by their number, each with its own table of groups. Tables are reused, so this makes no
 * garbage.
 */
final class OpenWindows {
    private static final int MAX_SPARE_TABLES = 1024;

    private final Long2ObjectHashMap<KeyTable> byNumber = new Long2ObjectHashMap<>();
    private final ArrayDeque<KeyTable> spare = new ArrayDeque<>();
    private final StateStore store;
    private final KeyLayout keys;

    OpenWindows(StateStore store, KeyLayout keys) {
        this.store = store;
        this.keys = keys;
    }

    @Nullable
    KeyTable find(long window) {
        return byNumber.get(window);
    }

    List<Long> numbers() {
        return byNumber.keySet().stream().sorted().toList();
    }

    KeyTable open(long window) {
        KeyTable table = spare.isEmpty() ? keys.newTable(store) : spare.removeLast();
        byNumber.put(window, table);
        return table;
    }

    void persist(SavedFields fields) {
        List<Long> numbers = numbers();
        int count = fields.keep(numbers.size());
        for (int i = 0; i < count; i++) {
            long window = fields.keep(fields.isLoading() ? 0L : numbers.get(i));
            (fields.isLoading() ? open(window) : Objects.requireNonNull(find(window))).persist(fields);
        }
    }

    /** Closes a window and recycles its table. Free what its groups point at first. */
    void close(long window) {
        KeyTable table = Objects.requireNonNull(byNumber.remove(window));
        table.recycle();
        if (spare.size() < MAX_SPARE_TABLES) {
            spare.addLast(table);
        }
    }
}
