package io.millrace.operators.internal.keyedstate;

import io.millrace.operators.internal.logical.StateCodec;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.DequeView;
import io.millrace.state.internal.collection.Deques;
import io.millrace.state.internal.collection.ShortDequeView;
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
    private final ShortDequeView few;
    private long key;
    private long keyPointer;
    private boolean isShort;

    public SlotList(StateStore store, int elementBytes) {
        this.store = store;
        this.elementBytes = elementBytes;
        this.lists = new Deques(store, elementBytes);
        this.earlier = new DequeView(lists);
        this.few = new ShortDequeView(lists);
    }

    /** The bytes that it takes at the start of a key's value. */
    public static int bytesFor(int elementBytes) {
        return elementBytes + Deques.ROOT_BYTES;
    }

    /** Whether the value at this place in {@link Memory} has just one element. */
    public static boolean isSingleAt(long value, int elementBytes) {
        return Deques.sizeAt(value + elementBytes) == 0;
    }

    /** Turns to the list of the value at this address, and returns where in {@link Memory} to read and write that value. */
    public long pointAt(long value) {
        key = value;
        keyPointer = store.writePointer(value, bytesFor(elementBytes));
        isShort = few.pointAt(keyPointer + elementBytes);
        if (!isShort) {
            earlier.pointAt(value + elementBytes);
        }
        return keyPointer;
    }

    public int size() {
        return few.size() + 1;
    }

    /** An element's address, which is valid until the list changes or its key moves. */
    public long at(int index) {
        return index == few.size() ? key : isShort ? lists.at(key + elementBytes, index) : earlier.at(index);
    }

    /** Where in {@link Memory} to read and write an element. */
    public long pointer(int index) {
        return index == few.size()
                ? keyPointer
                : isShort ? few.pointer(index) : store.writePointer(earlier.at(index), elementBytes);
    }

    public long timeNs(int index) {
        return Memory.getLong(pointer(index));
    }

    /** The index of the first element at this time or later, or the size. It searches from the end that is nearer in time. */
    public int seek(long timeNs) {
        long newestNs = Memory.getLong(keyPointer);
        if (newestNs < timeNs) {
            return size();
        }
        long oldestNs = timeNs(0);
        if (oldestNs >= timeNs) {
            return 0;
        }
        if (isShort) {
            earlier.pointAt(key + elementBytes);
        }
        return earlier.seek(Long.compareUnsigned(timeNs - oldestNs, newestNs - timeNs) < 0 ? 0 : few.size(), timeNs);
    }

    /**
     * For a value that the caller has by its pointer: adds an element before the newest, for the caller to move the newest to. It returns that element's
     * pointer, or 0 if the list has no room at hand. {@linkplain #pointAt Turn} to a list before any other call.
     */
    public long tryAddBeforeNewest(long valuePointer) {
        return few.pointAt(valuePointer + elementBytes) ? few.tryAddLast() : 0;
    }

    /** Does {@link ShortDequeView#prefetch} for the value at this address. {@linkplain #pointAt Turn} to a list before any other call. */
    public long prefetch(long value) {
        return few.pointAt(store.writePointer(value + elementBytes, Deques.ROOT_BYTES)) ? few.prefetch() : 0;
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
        if (index == few.size()) {
            store.copy(at(index - 1), key, elementBytes);
            lists.removeLast(key + elementBytes);
        } else {
            lists.remove(key + elementBytes, index);
        }
        pointAt(key);
    }

    /** Does {@link #remove} for the first element. */
    public void removeFirst() {
        if (!isShort || !few.tryRemoveFirst()) {
            remove(0);
        }
    }

    /** Frees the list, before its key is removed. */
    public void free() {
        if (few.size() > 0) {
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
