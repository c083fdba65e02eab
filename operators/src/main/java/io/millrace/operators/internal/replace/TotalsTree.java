package io.millrace.operators.internal.replace;

import static io.millrace.state.internal.StateStore.NONE;

import io.millrace.operators.internal.aggregate.Aggregator;
import io.millrace.state.internal.StateStore;

/**
 * Trees of numbered leaves, in which a branch holds the merged aggregates of the leaves below it. So a leaf is removed
 * without subtraction, and leaves no rounding error or NaN behind. They are crit-bit trees, in which a branch splits
 * its leaves at the highest bit in which their numbers differ. So a tree's shape, and thus the bits of its total,
 * follow from the numbers alone. A tree is known by a holder of 8 bytes. The store's thread owns it.
 *
 * <pre>
 * branch   | the bit | a number below it | left | right | whether it is stale | aggregates |
 * leaf     | 0       | number            | 24 bytes of the owner's              | aggregates | more of the owner's |
 * </pre>
 */
record TotalsTree(StateStore store, Aggregator aggregator) {
    static final int NUMBER = 8;
    static final int OWN = 16;
    static final int STATE = 40;

    private static final int BIT = 0;
    private static final int LEFT = 16;
    private static final int RIGHT = 24;
    private static final int STALE = 32;

    /** Never 0, so that the state's address lies within its block. */
    int stateBytes() {
        return Math.max(Long.BYTES, aggregator.sizeBytes());
    }

    /** Inserts a leaf, whose number must not be in the tree yet. */
    void insert(long root, long leaf) {
        long number = number(leaf);
        long holder = root;
        long node = store.getLong(holder);
        while (node != NONE && covers(node, number)) {
            store.putLong(node + STALE, 1);
            holder = node + side(node, number);
            node = store.getLong(holder);
        }
        if (node == NONE) {
            store.putLong(holder, leaf);
            return;
        }
        long branch = store.allocate(STATE + stateBytes());
        store.putLong(branch + BIT, Long.highestOneBit(number(node) ^ number));
        store.putLong(branch + NUMBER, number);
        store.putLong(branch + side(branch, number), leaf);
        store.putLong(branch + LEFT + RIGHT - side(branch, number), node);
        store.putLong(branch + STALE, 1);
        store.putLong(holder, branch);
    }

    void remove(long root, long leaf) {
        long number = number(leaf);
        long holder = root;
        for (long node = store.getLong(holder); node != leaf; node = store.getLong(holder)) {
            int side = side(node, number);
            if (store.getLong(node + side) == leaf) {
                store.putLong(holder, store.getLong(node + LEFT + RIGHT - side));
                free(node);
                return;
            }
            store.putLong(node + STALE, 1);
            holder = node + side;
        }
        store.putLong(holder, NONE);
    }

    /**
     * The state of all leaves of a non-empty tree, merged in order of their numbers. If a merge throws, the tree stays
     * valid.
     */
    long total(long root) {
        long node = store.getLong(root);
        if (store.getLong(node + BIT) != 0 && store.getLong(node + STALE) != 0) {
            long left = total(node + LEFT);
            long right = total(node + RIGHT);
            aggregator.clear(node + STATE);
            aggregator.merge(node + STATE, left);
            aggregator.merge(node + STATE, right);
            store.putLong(node + STALE, 0);
        }
        return node + STATE;
    }

    /** The first leaf whose number is above this, or NONE. */
    long after(long root, long number) {
        return nearest(store.getLong(root), number, LEFT);
    }

    /** The last leaf whose number is below this, or NONE. */
    long before(long root, long number) {
        return nearest(store.getLong(root), number, RIGHT);
    }

    long number(long node) {
        return store.getLong(node + NUMBER);
    }

    private long nearest(long node, long number, int nearSide) {
        if (node == NONE) {
            return NONE;
        }
        if (!covers(node, number) && (nearSide == LEFT ? number(node) <= number : number(node) >= number)) {
            return NONE;
        }
        if (store.getLong(node + BIT) == 0) {
            return node;
        }
        long near = nearest(store.getLong(node + nearSide), number, nearSide);
        return near != NONE ? near : nearest(store.getLong(node + LEFT + RIGHT - nearSide), number, nearSide);
    }

    /** Whether it is a branch that the number belongs under. */
    private boolean covers(long node, long number) {
        long bit = store.getLong(node + BIT);
        return bit != 0 && Long.highestOneBit(number(node) ^ number) <= bit;
    }

    private int side(long branch, long number) {
        return (number & store.getLong(branch + BIT)) == 0 ? LEFT : RIGHT;
    }

    private void free(long branch) {
        aggregator.release(branch + STATE);
        store.free(branch);
    }
}
