package io.millrace.operators.internal.keyedstate;

import io.millrace.operators.internal.logical.StateCodec;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.DequeView;
import io.millrace.state.internal.collection.Deques;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A view of one key's list of elements, each of which starts with its time. Most keys have one element, or work only on their newest, so that one lies
 * at the start of the key's value. The list is never empty: a new key's is one zeroed element. Changing its middle costs a logarithm. One thread owns it.
 *
 * <pre>
 * value   | newest element | root of the earlier ones |
 * </pre>
 */
public final class SlotList {
    private final StateStore store;
    private final int elementBytes;
    private final Deques lists;
    private final DequeView earlier;
    private long key;

    public SlotList(StateStore store, int elementBytes) {
        this.store = store;
        this.elementBytes = elementBytes;
        this.lists = new Deques(store, elementBytes);
        this.earlier = new DequeView(lists);
    }

    /** The bytes that it takes at the start of a key's value. */
    public static int bytesFor(int elementBytes) {
        return elementBytes + Deques.ROOT_BYTES;
    }

    /** Whether the value at this place in {@link Memory} has just one element. */
    public static boolean isSingleAt(long value, int elementBytes) {
        return Deques.sizeAt(value + elementBytes) == 0;
    }

    /** Turns to the list of the value at this address. */
    public void pointAt(long value) {
        key = value;
        earlier.pointAt(value + elementBytes);
    }

    public int size() {
        return earlier.size() + 1;
    }

    /** An element's address, which is valid until the list changes or its key moves. */
    public long at(int index) {
        return index == earlier.size() ? key : earlier.at(index);
    }

    public long timeNs(int index) {
        return store.getLong(at(index));
    }

    /** The index of the first element at this time or later, or the size. It costs the logarithm of the distance from {@code near}. */
    public int seek(int near, long timeNs) {
        return store.getLong(key) < timeNs ? size() : earlier.seek(near, timeNs);
    }

    /** Inserts a zeroed element, and returns its address. */
    public long insert(int index) {
        long added = key;
        if (index == size()) {
            store.copy(key, lists.addLast(key + elementBytes), elementBytes);
            store.zero(key, elementBytes);
        } else {
            added = lists.insert(key + elementBytes, index);
        }
        pointAt(key);
        return added;
    }

    /** Removes one of two or more elements. Free what it points at first. */
    public void remove(int index) {
        if (index == earlier.size()) {
            store.copy(earlier.at(index - 1), key, elementBytes);
            lists.removeLast(key + elementBytes);
        } else {
            lists.remove(key + elementBytes, index);
        }
        pointAt(key);
    }

    /** Frees the list, before its key is removed. */
    public void free() {
        if (earlier.size() > 0) {
            lists.clear(key + elementBytes);
        }
    }

    /** The codec of a key's list, given that of an element. */
    public StateCodec codec(StateStruct element) {
        return StateCodec.of(
                value -> {
                    pointAt(value);
                    return IntStream.range(0, size())
                            .mapToObj(index -> element.read(at(index)))
                            .toList();
                },
                (saved, value, same) -> {
                    pointAt(value);
                    List<StateValues> elements = StateValues.listOf(saved);
                    for (int i = 0; i < elements.size(); i++) {
                        element.load(elements.get(i), i == 0 ? value : insert(i), value);
                    }
                });
    }
}
