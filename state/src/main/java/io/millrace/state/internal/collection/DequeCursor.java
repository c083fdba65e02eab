package io.millrace.state.internal.collection;

import io.millrace.state.internal.Memory;

/**
 * One list of {@link Deques} at a time, as a queue whose elements are written by {@link Memory} pointer. A short list keeps its room as it
 * drains, so one whose size goes up and down is not moved. Open it again after a snapshot, and after any change that was not made through it.
 * The store's thread owns it.
 */
public final class DequeCursor {
    /** A list with room for up to this many elements shrinks only once it is empty. */
    private static final int KEPT_ROOM = 8;

    private final Deques lists;
    private final int elementBytes;
    private long root;
    private long rootPointer;
    private int size;
    private int head;
    private int mask;

    /** 0 for a list that has no block, or several. */
    private long blockPointer;

    public DequeCursor(Deques lists) {
        this.lists = lists;
        this.elementBytes = lists.elementBytes();
    }

    /** Takes a list's root, as an address and as a writable pointer. */
    public void open(long rootAddress, long writableRoot) {
        root = rootAddress;
        rootPointer = writableRoot;
        size = Memory.getInt(writableRoot + Deques.SIZE);
        head = Memory.getInt(writableRoot + Deques.HEAD);
        int capacity = Memory.getInt(writableRoot + Deques.CAPACITY);
        mask = capacity - 1;
        blockPointer = capacity == 0 || capacity > lists.chunk()
                ? 0
                : lists.store().writePointer(Memory.getLong(writableRoot), capacity * elementBytes);
    }

    public int size() {
        return size;
    }

    /** Where to read or write an element, counted from 0. It is valid until the list changes. */
    public long pointer(int index) {
        return blockPointer == 0
                ? pointerInLongList(index)
                : blockPointer + (long) ((head + index) & mask) * elementBytes;
    }

    /** The same place, as an address in the store. */
    public long address(int index) {
        return blockPointer == 0 ? lists.at(root, index) : Deques.addressInShortList(rootPointer, index, elementBytes);
    }

    /** Adds an element with any content. */
    public void addLast() {
        if (blockPointer != 0 && size <= mask) {
            Memory.putInt(rootPointer + Deques.SIZE, ++size);
        } else {
            lists.addLast(root);
            open(root, rootPointer);
        }
    }

    public void removeLast() {
        lists.removeLast(root);
        open(root, rootPointer);
    }

    public void removeFirst(int count) {
        if (blockPointer != 0 && mask < KEPT_ROOM && count < size) {
            size -= count;
            head = (head + count) & mask;
            Memory.putInt(rootPointer + Deques.SIZE, size);
            Memory.putInt(rootPointer + Deques.HEAD, head);
        } else {
            removeFirstAndShrink(count);
        }
    }

    private void removeFirstAndShrink(int count) {
        if (count == size) {
            lists.clear(root);
        } else {
            for (int i = 0; i < count; i++) {
                lists.removeFirst(root);
            }
        }
        open(root, rootPointer);
    }

    private long pointerInLongList(int index) {
        return lists.store().writePointer(lists.at(root, index), elementBytes);
    }
}
