package io.millrace.state.internal.collection;

import io.millrace.state.internal.Memory;
import io.millrace.state.internal.StateStore;

/**
 * A view by {@link Memory} pointers of one list of {@link Deques} that lies in a single block. It also changes the list's ends where the block can stay.
 * Point it again after any other change, and after a snapshot.
 */
public final class ShortDequeView {
    private static final int PREFETCHED = 6;

    private final StateStore store;
    private final int elementBytes;
    private final int chunk;
    private long root;
    private long block;
    private int size;
    private int head;
    private int mask;

    public ShortDequeView(Deques lists) {
        this.store = lists.store();
        this.elementBytes = lists.elementBytes();
        this.chunk = lists.chunk();
    }

    /** Turns to the list whose root can be written here. If that is a long list it returns false, and only {@link #size} may be used. */
    public boolean pointAt(long rootPointer) {
        int capacity = Memory.getInt(rootPointer + Deques.CAPACITY);
        size = Memory.getInt(rootPointer + Deques.SIZE);
        if (capacity > chunk) {
            return false;
        }
        root = rootPointer;
        head = Memory.getInt(rootPointer + Deques.HEAD);
        mask = capacity - 1;
        block = capacity == 0 ? 0 : store.writePointer(Memory.getLong(rootPointer), capacity * elementBytes);
        return true;
    }

    public int size() {
        return size;
    }

    /** Where to read and write an element, counted from 0. */
    public long pointer(int index) {
        return block + (long) ((head + index) & mask) * elementBytes;
    }

    /** Brings the first few elements into the cache. It returns a sum of what it read, which the caller has to keep. */
    public long prefetch() {
        long seen = block == 0 ? 0 : Memory.getLong(pointer(0));
        // A fixed count, since a branch on the size would be mispredicted.
        for (int i = 0; block != 0 && i < PREFETCHED; i++) {
            seen += Memory.getLong(pointer(i) + elementBytes - Long.BYTES);
        }
        return seen;
    }

    /** Adds an element with any content at the end, and returns its pointer; 0 if the block is full. */
    public long tryAddLast() {
        if (size > mask) {
            return 0;
        }
        Memory.putInt(root + Deques.SIZE, size + 1);
        return pointer(size++);
    }

    /** Removes the first element and returns true, unless the block would then have to shrink. */
    public boolean tryRemoveFirst() {
        if (Deques.isSparse(size - 1, mask + 1)) {
            return false;
        }
        head = (head + 1) & mask;
        Memory.putInt(root + Deques.HEAD, head);
        Memory.putInt(root + Deques.SIZE, --size);
        return true;
    }
}
