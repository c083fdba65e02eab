package io.millrace.state.internal;

import static io.millrace.state.internal.StateStore.NONE;

import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/**
 * The first entries of a recycled {@link LongKeyMap}, laid where their hash points. A look-up then waits for one cache
 * line, where the index and the entry take two in a row. Entries must not move, so the table is sized once, from the
 * map's previous fill. It takes the first keys, and the map keeps later ones the usual way.
 *
 * <pre>
 * block   [ entry 0 ] ... [ entry n-1 ][ entry of key 0 ][ entry of NULL ][ link 0 ] ... [ link n+1 ]
 * link    an int: 1 + the slot of the entry inserted next, or 0
 * </pre>
 *
 * Collisions go to the next slot. A key of 0 marks an empty one.
 *
 * <p>A key's low bits pick its slot, which packs the usual keys, ids counted up from some number, into few cache lines. Keys that suit this badly
 * close the table early, and the next fill draws a secret multiplier for multiply-shift hashing.
 */
final class InPlaceTable {
    /** Fewer keys stay in the nearest cache either way. */
    private static final int MIN_KEYS = 32;

    /** Bounds the time to zero the table or copy it for a snapshot. */
    private static final int MAX_ENTRIES_BYTES = 1 << 20;

    private static final int SLOTS_PER_KEY = 3;
    private static final int SPECIAL_SLOTS = 2;

    /** The longest walk to a key. Random hashes at half load nearly never need more. */
    private static final int MAX_STEPS = 48;

    private final StateStore store;
    private final int keyOffset;
    private final int entryBytes;

    /** How many slots the table has, or will have at its first key; 0 for no table. */
    private int slots;

    private int shift;
    private long block;
    private @Nullable PageView page;
    private int size;
    private int firstSlot;
    private int lastSlot;
    private long zeroKeyEntry;
    private boolean keyed;
    private long multiplier;
    private boolean crowded;
    private int longestWalk;
    private int totalSteps;

    InPlaceTable(StateStore store, int keyOffset) {
        this.store = store;
        this.keyOffset = keyOffset;
        entryBytes = keyOffset + Long.BYTES;
    }

    /** The number of slots that suits this many keys, or 0 if a table does not pay. */
    static int slotsFor(int keys, int keyOffset) {
        int maxSlots = Integer.highestOneBit(MAX_ENTRIES_BYTES / (keyOffset + Long.BYTES));
        if (keys < MIN_KEYS || keys > maxSlots / 2) {
            return 0;
        }
        return Math.min(BitUtil.findNextPositivePowerOfTwo(keys * SLOTS_PER_KEY), maxSlots);
    }

    /** Frees the table. Its next key makes one of this many slots. */
    void reset(int newSlots) {
        if (block != NONE) {
            store.probe().forget();
            store.free(block);
        }
        slots = newSlots;
        shift = Long.numberOfLeadingZeros(newSlots - 1L);
        boolean suitedBadly = crowded || totalSteps > size / 3;
        keyed |= suitedBadly;
        multiplier = !keyed ? 1L << shift : suitedBadly ? Hashes.expandSeed(multiplier ^ store.hashSeed) : multiplier;
        block = NONE;
        page = null;
        size = 0;
        zeroKeyEntry = NONE;

        crowded = false;
        longestWalk = 0;
        totalSteps = 0;
    }

    void persist(Fields fields) {
        slots = fields.keep(slots);
        shift = fields.keep(shift);
        block = fields.keep(block);
        size = fields.keep(size);
        firstSlot = fields.keep(firstSlot);
        lastSlot = fields.keep(lastSlot);
        zeroKeyEntry = fields.keep(zeroKeyEntry);
        keyed = fields.keep(keyed);
        multiplier = fields.keep(multiplier);
        crowded = fields.keep(crowded);
        longestWalk = fields.keep(longestWalk);
        totalSteps = fields.keep(totalSteps);
        page = block == NONE ? null : store.read(block);
    }

    long block() {
        return block;
    }

    long multiplier() {
        return multiplier;
    }

    int shift() {
        return shift;
    }

    boolean isEmpty() {
        return page == null;
    }

    boolean hasRoom() {
        return size < slots / 2 && !crowded;
    }

    long find(long key) {
        PageView entries = page;
        if (entries == null || key == 0) {
            return zeroKeyEntry;
        }
        int keys = StateStore.offset(block) + keyOffset;
        int slot = home(key);
        for (int step = 0; ; step++) {
            int at = slot * entryBytes;
            long found = entries.getLong(keys + at);
            if (found == key) {
                return block + at;
            }
            if (found == 0 || step == longestWalk) {
                return NONE;
            }
            slot = (slot + 1) & (slots - 1);
        }
    }

    /** Adds a new key, given {@link #hasRoom}. It returns NONE, and closes the table, if the walk is too long. */
    long add(long key) {
        allocate();
        if (key == 0) {
            zeroKeyEntry = append(slots);
            return zeroKeyEntry;
        }
        int slot = home(key);
        int steps = 0;
        while (store.getLong(entry(slot) + keyOffset) != 0) {
            if (++steps > MAX_STEPS) {
                crowded = true;
                return NONE;
            }
            slot = (slot + 1) & (slots - 1);
        }
        longestWalk = Math.max(longestWalk, steps);
        totalSteps += steps;
        crowded = totalSteps > size + MAX_STEPS;
        store.putLong(entry(slot) + keyOffset, key);
        return append(slot);
    }

    /** Adds the NULL key, given {@link #hasRoom}. */
    long addNullKey() {
        allocate();
        return append(slots + 1);
    }

    boolean contains(long entry) {
        return page != null && entry >= block && entry < link(0);
    }

    long first() {
        return entry(firstSlot);
    }

    /** The entry of this table that was inserted after this one, or NONE. */
    long next(long entry) {
        int link = store.getInt(link((int) (entry - block) / entryBytes));
        return link == 0 ? NONE : entry(link - 1);
    }

    private int home(long key) {
        return (int) ((key * multiplier) >>> shift);
    }

    private void allocate() {
        if (block == NONE) {
            block = store.allocate((slots + SPECIAL_SLOTS) * (entryBytes + Integer.BYTES));
            page = store.read(block);
        }
    }

    private long append(int slot) {
        if (size == 0) {
            firstSlot = slot;
        } else {
            store.putInt(link(lastSlot), slot + 1);
        }
        size++;
        lastSlot = slot;
        return entry(slot);
    }

    private long entry(int slot) {
        return block + (long) slot * entryBytes;
    }

    private long link(int slot) {
        return entry(slots + SPECIAL_SLOTS) + (long) slot * Integer.BYTES;
    }
}
