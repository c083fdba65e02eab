package io.millrace.state.internal.collection;

import io.millrace.state.internal.Memory;
import io.millrace.state.internal.StateLimitException;
import io.millrace.state.internal.StateStore;

/**
 * Lists of fixed-size elements, for the store's thread. Their ends change in constant time, and their middle in logarithmic. Each is known by a root, which may lie anywhere in the
 * store and be moved; a zeroed root is an empty list. An element's address is valid until its list changes.
 *
 * <p>A short list is one circular block. A long one is a circular directory of chunks, so that growing never copies more than a chunk of elements.
 * Once its middle changes, it is a {@link ChunkTree} until it is short again.
 *
 * <pre>
 * root   0        8      12      16          20
 *        [ block ][ size ][ head ][ capacity ][ the owner's ]
 * </pre>
 *
 * @param chunkShift a chunk holds 2 to this power of elements
 */
public record Deques(StateStore store, int elementBytes, int chunkShift, ChunkTree tree) {
    public static final int ROOT_BYTES = 24;

    /** The offset of four bytes in a root that its owner may use. They are zeroed when the list is emptied. */
    public static final int OWN = 20;

    static final int SIZE = 8;
    static final int HEAD = 12;
    static final int CAPACITY = 16;

    private static final int CHUNK_BYTES = 8192;
    private static final int MIN_CAPACITY = 2;
    private static final int MAX_CAPACITY = 1 << 30;

    /** The capacity that marks a tree. */
    static final int TREE = Integer.MAX_VALUE;

    /** A long list shifts up to this many elements, and becomes a tree for a change that is further from its end. */
    private static final int MAX_SHIFTED = 32;

    /** Creates lists whose {@code elementBytes} is a multiple of 8. */
    public Deques(StateStore store, int elementBytes) {
        this(
                store,
                elementBytes,
                31 - Integer.numberOfLeadingZeros(Math.max(2 * MIN_CAPACITY, CHUNK_BYTES / Math.max(1, elementBytes))));
    }

    public Deques(StateStore store, int elementBytes, int chunkShift) {
        this(store, elementBytes, chunkShift, new ChunkTree(store, elementBytes, 1 << chunkShift));
    }

    public int size(long root) {
        return store.getInt(root + SIZE);
    }

    /** The address of an element, counted from 0. */
    public long at(long root, int index) {
        long at = store.readPointer(root, ROOT_BYTES);
        int capacity = Memory.getInt(at + CAPACITY);
        if (capacity == TREE) {
            return tree.at(root, index, null);
        }
        int slot = (Memory.getInt(at + HEAD) + index) & (capacity - 1);
        long block = capacity > chunk() ? store.getLong(chunkHolder(root, slot)) : Memory.getLong(at);
        return block + (long) (slot & (chunk() - 1)) * elementBytes;
    }

    /** The size of the list whose root is at this place in {@link Memory}. */
    public static int sizeAt(long rootPointer) {
        return Memory.getInt(rootPointer + SIZE);
    }

    /**
     * A {@link Memory} pointer for writing an element. The list must have from one element to a quarter of a chunk, so
     * that it lies in one block.
     */
    public static long pointerInShortList(StateStore store, long rootPointer, int index, int elementBytes) {
        return store.writePointer(addressInShortList(rootPointer, index, elementBytes), elementBytes);
    }

    /** Like {@link #pointerInShortList}, for the element's address. */
    public static long addressInShortList(long rootPointer, int index, int elementBytes) {
        int slot = (Memory.getInt(rootPointer + HEAD) + index) & (Memory.getInt(rootPointer + CAPACITY) - 1);
        return Memory.getLong(rootPointer) + (long) slot * elementBytes;
    }

    /**
     * Removes a short list's first element, and adds an uninitialized one at the end. The root's pointer must be
     * writable.
     */
    public static void rotateAt(long rootPointer) {
        Memory.putInt(
                rootPointer + HEAD,
                (Memory.getInt(rootPointer + HEAD) + 1) & (Memory.getInt(rootPointer + CAPACITY) - 1));
    }

    /** Adds a zeroed element at the end, and returns its address. */
    public long addLast(long root) {
        long at = store.writePointer(root, ROOT_BYTES);
        int size = Memory.getInt(at + SIZE);
        int capacity = Memory.getInt(at + CAPACITY);
        if (size == capacity || capacity > chunk()) {
            if (capacity == TREE) {
                return insert(root, size);
            }
            makeRoom(root, size);
        }
        Memory.putInt(at + SIZE, size + 1);
        return zeroed(at(root, size));
    }

    /** Inserts a zeroed element at this index, and returns its address. */
    public long insert(long root, int index) {
        int later = size(root) - index;
        if (isTreeFor(root, later)) {
            requireRoom(root, size(root));
            return zeroed(tree.insert(root, index));
        }
        long last = addLast(root);
        if (later == 0) {
            return last;
        }
        shift(root, index + later, -1, later);
        return zeroed(at(root, index));
    }

    public void remove(long root, int index) {
        int later = size(root) - 1 - index;
        if (index == 0) {
            removeFirst(root);
        } else if (isTreeFor(root, later)) {
            tree.remove(root, index);
            shrinkByOne(root);
        } else {
            shift(root, index, 1, later);
            removeLast(root);
        }
    }

    public void removeFirst(long root) {
        long at = store.writePointer(root, ROOT_BYTES);
        int capacity = Memory.getInt(at + CAPACITY);
        if (capacity == TREE) {
            tree.remove(root, 0);
        } else {
            int next = (Memory.getInt(at + HEAD) + 1) & (capacity - 1);
            if (capacity > chunk() && (next & (chunk() - 1)) == 0) {
                freeChunk(chunkHolder(root, head(root)));
            }
            Memory.putInt(at + HEAD, next);
        }
        shrinkByOne(root);
    }

    public void removeLast(long root) {
        int slot = slot(root, size(root) - 1);
        if (capacity(root) == TREE) {
            tree.remove(root, size(root) - 1);
        } else if (isLong(root) && (slot & (chunk() - 1)) == 0) {
            freeChunk(chunkHolder(root, slot));
        }
        shrinkByOne(root);
    }

    /** Empties the list. Free what its elements point at first. */
    public void clear(long root) {
        if (capacity(root) > 0) {
            freeBlocks(root);
            store.zero(root, ROOT_BYTES);
        }
    }

    private void makeRoom(long root, int size) {
        if (size + (isLong(root) ? head(root) & (chunk() - 1) : 0) == capacity(root)) {
            grow(root);
        }
        if (isLong(root) && store.getLong(chunkHolder(root, slot(root, size))) == StateStore.NONE) {
            store.putLong(chunkHolder(root, slot(root, size)), store.allocateUnzeroed(chunk() * elementBytes));
        }
    }

    /** Whether the list is a tree, which it first becomes if a change would shift too many of its elements. */
    private boolean isTreeFor(long root, int shifted) {
        int capacity = capacity(root);
        if (capacity == TREE || capacity <= chunk() || shifted <= MAX_SHIFTED) {
            return capacity == TREE;
        }
        long spare = store.allocate(ROOT_BYTES);
        tree.begin(spare);
        for (int index = 0; index < size(root); index = size(spare)) {
            int start = slot(root, index) & (chunk() - 1);
            tree.adopt(
                    spare,
                    store.getLong(chunkHolder(root, slot(root, index))),
                    start,
                    Math.min(chunk() - start, size(root) - index));
        }
        store.free(store.getLong(root));
        reshape(root, store.getLong(spare), head(spare), TREE);
        store.free(spare);
        return true;
    }

    /** Overwrites so many elements, from this index on in this direction, each with the next. */
    private void shift(long root, int index, int direction, int count) {
        if (isLong(root)) {
            for (int i = 0; i < count; i++) {
                store.copy(at(root, index + (i + 1) * direction), at(root, index + i * direction), elementBytes);
            }
            return;
        }
        int mask = capacity(root) - 1;
        int slot = slot(root, index);
        long block = store.writePointer(store.getLong(root), capacity(root) * elementBytes);
        for (int i = 0; i < count; i++) {
            long to = block + (long) slot * elementBytes;
            slot = (slot + direction) & mask;
            long from = block + (long) slot * elementBytes;
            for (int word = 0; word < elementBytes; word += Long.BYTES) {
                Memory.putLong(to + word, Memory.getLong(from + word));
            }
        }
    }

    private void requireRoom(long root, int taken) {
        if (taken == MAX_CAPACITY) {
            throw new StateLimitException("A list of '" + store.owner() + "' is full at " + size(root)
                    + " elements. Keep fewer for one key.");
        }
    }

    private void grow(long root) {
        int capacity = capacity(root);
        if (capacity < chunk()) {
            repack(root, Math.max(MIN_CAPACITY, 2 * capacity));
            return;
        }
        requireRoom(root, capacity);
        int chunks = capacity >> chunkShift;
        long directory = store.allocate(2 * chunks * Long.BYTES);
        if (chunks == 1) {
            repack(root, capacity);
            store.putLong(directory, store.getLong(root));
        } else {
            for (int i = 0; i < chunks; i++) {
                store.putLong(
                        directory + (long) i * Long.BYTES,
                        store.getLong(chunkHolder(root, slot(root, i << chunkShift))));
            }
            store.free(store.getLong(root));
        }
        reshape(root, directory, head(root) & (chunk() - 1), 2 * capacity);
    }

    static boolean isSparse(int size, int room) {
        return size <= room / 4;
    }

    private void shrinkByOne(long root) {
        int size = size(root) - 1;
        store.putInt(root + SIZE, size);
        int room = Math.min(capacity(root), chunk());
        if (size == 0) {
            clear(root);
        } else if (isSparse(size, room)) {
            repack(root, room / 2);
        }
    }

    /** Moves the elements to the start of one new block. */
    private void repack(long root, int capacity) {
        long block = store.allocateUnzeroed(capacity * elementBytes);
        for (int i = 0; i < size(root); i++) {
            store.copy(at(root, i), block + (long) i * elementBytes, elementBytes);
        }
        if (capacity(root) > 0) {
            freeBlocks(root);
        }
        reshape(root, block, 0, capacity);
    }

    private void reshape(long root, long block, int head, int capacity) {
        store.putLong(root, block);
        store.putInt(root + HEAD, head);
        store.putInt(root + CAPACITY, capacity);
    }

    private void freeBlocks(long root) {
        if (capacity(root) == TREE) {
            tree.free(root);
            return;
        }
        for (int slot = 0; isLong(root) && slot < capacity(root); slot += chunk()) {
            freeChunk(chunkHolder(root, slot));
        }
        store.free(store.getLong(root));
    }

    private void freeChunk(long holder) {
        if (store.getLong(holder) != StateStore.NONE) {
            store.free(store.getLong(holder));
            store.putLong(holder, StateStore.NONE);
        }
    }

    private long zeroed(long element) {
        store.zero(element, elementBytes);
        return element;
    }

    private long chunkHolder(long root, int slot) {
        return store.getLong(root) + (long) (slot >>> chunkShift) * Long.BYTES;
    }

    private int slot(long root, int index) {
        return (head(root) + index) & (capacity(root) - 1);
    }

    private boolean isLong(long root) {
        return capacity(root) > chunk();
    }

    private int head(long root) {
        return store.getInt(root + HEAD);
    }

    private int capacity(long root) {
        return store.getInt(root + CAPACITY);
    }

    int chunk() {
        return 1 << chunkShift;
    }
}
