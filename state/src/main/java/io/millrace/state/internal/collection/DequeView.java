package io.millrace.state.internal.collection;

import io.millrace.state.internal.Memory;
import io.millrace.state.internal.StateStore;

/** A cached view of one list of {@link Deques}, for repeated reads. Point it again whenever the list changes. */
public final class DequeView {
    private final Deques lists;
    private long root;
    private int size;
    private int head;
    private int mask;

    /** NONE for a long list, whose elements lie in several blocks. */
    private long block;

    public DequeView(Deques lists) {
        this.lists = lists;
    }

    public void pointAt(long newRoot) {
        long at = lists.store().readPointer(newRoot, Deques.ROOT_BYTES);
        root = newRoot;
        size = Memory.getInt(at + Deques.SIZE);
        head = Memory.getInt(at + Deques.HEAD);
        mask = Memory.getInt(at + Deques.CAPACITY) - 1;
        block = mask < lists.chunk() ? Memory.getLong(at) : StateStore.NONE;
    }

    public int size() {
        return size;
    }

    /** The address of an element, counted from 0. */
    public long at(int index) {
        return block == StateStore.NONE
                ? lists.at(root, index)
                : block + (long) ((head + index) & mask) * lists.elementBytes();
    }
}
