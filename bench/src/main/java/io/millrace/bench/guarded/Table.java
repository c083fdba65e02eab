package io.millrace.bench.guarded;

import static io.millrace.state.internal.Memory.getLong;
import static io.millrace.state.internal.Memory.putLong;

import io.millrace.row.internal.Int128;
import io.millrace.row.internal.LongWords;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.map.KeyHash;
import java.security.SecureRandom;

/**
 * A hash table of a size that is fixed in advance, whose slots each start on a cache line or lie within one. Callers give the slots' size, so that it is
 * a constant. A look-up adds its key if need be, with zeros for values, and gives the address of a slot that is ready to be written.
 *
 * <pre>
 * slot   [ head ][ key words ][ values ]
 * head   from its lowest bit: two flags of the caller's, WIDE, the key's tag, and then bits of the caller's; 0 in an empty slot
 * pages  [ slots ][ a twin of each slot, for what is seldom used ][ slots in order of first row ][ long texts ]
 * </pre>
 */
final class Table {
    static final long SEED = new SecureRandom().nextLong();
    static final int KEY = 8;
    static final int SECOND_KEY = 24;
    static final int TAG_SHIFT = 3;
    static final int TEXT_TAG_BITS = 5;
    static final int TEXT_TAG = 31 << TAG_SHIFT;
    static final int ID_TAG = 3 << TAG_SHIFT;
    static final int SOME_ID = 1 << TAG_SHIFT;
    static final int NULL_ID = 2 << TAG_SHIFT;

    /** A head whose key is a BIGINT counts rows in its other 58 bits, which would take years to fill. */
    static final int COUNT_SHIFT = TAG_SHIFT + 2;

    /** The slot's DECIMAL sum has outgrown a long, and its high half is the first word of the twin. */
    static final int WIDE = 4;

    private static final int PAIR_TAG = TEXT_TAG | TEXT_TAG << TEXT_TAG_BITS;

    /** A collision costs a wrong branch, so a table is sparse up to this size. Past it, misses of the TLB cost more. */
    private static final long MOST_SPARSE_BYTES = 2 << 20;

    /** Room for two UUIDs. Any one text may take the room of many keys. */
    private static final int TEXT_BYTES_PER_KEY = 96;

    final Pages pages;
    private final long start;
    private final long mask;
    private final int shift;
    private final int mostKeys;
    private final long order;
    private final long texts;
    private final Int128 wide = new Int128();
    private long textBytes;
    private int size;

    Table(int mostKeys, int slotBytes) {
        long halfFullBytes = Long.highestOneBit(4L * mostKeys - 1) * slotBytes;
        long bytes = Math.max(halfFullBytes, Math.min(8 * halfFullBytes, MOST_SPARSE_BYTES));
        long orderBytes = (mostKeys / 2 + 1L) * Long.BYTES;
        this.mostKeys = mostKeys;
        pages = new Pages(2 * bytes + orderBytes + (long) mostKeys * TEXT_BYTES_PER_KEY);
        start = pages.start;
        mask = bytes - slotBytes;
        shift = Long.numberOfLeadingZeros(bytes - 1);
        order = start + 2 * bytes;
        texts = order + orderBytes;
    }

    long find(long id, int tag, int slotBytes) {
        long slot = home(KeyHash.ofWord(id, SEED));
        while (getLong(slot + KEY) != id || (getLong(slot) & ID_TAG) != tag) {
            if (getLong(slot) == 0) {
                take(slot, tag);
                putLong(slot + KEY, id);
                break;
            }
            slot = next(slot, slotBytes);
        }
        pages.beforeWrite(slot);
        return slot;
    }

    /** For keys that are new about as often as not, with no branch on which. The caller puts the tag into the head. */
    long findOftenNew(long id, int tag, int slotBytes) {
        long slot = home(KeyHash.ofWord(id, SEED));
        long head = getLong(slot);
        while ((((getLong(slot + KEY) ^ id) | ((head & ID_TAG) ^ tag)) & (-head >> 63)) != 0) {
            slot = next(slot, slotBytes);
            head = getLong(slot);
        }
        list(slot, (int) ((head - 1) >>> 63));
        pages.beforeWrite(slot);
        putLong(slot + KEY, id);
        return slot;
    }

    long find(GuardedText key, int keyTag, int slotBytes) {
        int tag = keyTag << TAG_SHIFT;
        long slot = home(KeyHash.finish(KeyHash.mix(KeyHash.start(SEED), key.first, key.second, SEED), tag));
        while ((getLong(slot) & TEXT_TAG) != tag || !key.isAt(slot + KEY)) {
            if (getLong(slot) == 0) {
                take(slot, tag);
                store(key, slot + KEY);
                break;
            }
            slot = next(slot, slotBytes);
        }
        pages.beforeWrite(slot);
        return slot;
    }

    long find(GuardedText one, int oneTag, GuardedText two, int twoTag, int slotBytes) {
        int tag = (oneTag | twoTag << TEXT_TAG_BITS) << TAG_SHIFT;
        long hash = KeyHash.mix(KeyHash.start(SEED), one.first, one.second, SEED);
        long slot = home(KeyHash.finish(KeyHash.mix(hash, two.first, two.second, SEED), tag));
        while ((getLong(slot) & PAIR_TAG) != tag || !one.isAt(slot + KEY) || !two.isAt(slot + SECOND_KEY)) {
            if (getLong(slot) == 0) {
                take(slot, tag);
                store(one, slot + KEY);
                store(two, slot + SECOND_KEY);
                break;
            }
            slot = next(slot, slotBytes);
        }
        pages.beforeWrite(slot);
        return slot;
    }

    long twin(long slot) {
        return slot + ((order - start) >> 1);
    }

    /** Adds in 128 bits and sets {@link #WIDE}. Where the sum would pass 38 digits, it changes nothing and returns false. */
    boolean addWide(long slot, int sumOffset, long high, long low) {
        long sum = getLong(slot + sumOffset);
        if (!wide.set(highHalf(slot, sum), sum).add(high, low)) {
            return false;
        }
        putLong(slot, getLong(slot) | WIDE);
        putLong(slot + sumOffset, wide.low());
        pages.put(twin(slot), wide.high());
        return true;
    }

    long highHalf(long slot, long lowHalf) {
        return (getLong(slot) & WIDE) == 0 ? lowHalf >> 63 : getLong(twin(slot));
    }

    int size() {
        return size;
    }

    /** The slot of the key that came so many after the first. */
    long slotAt(int index) {
        return start + Memory.getInt(order + (long) index * Integer.BYTES);
    }

    /** The caller empties every slot in this way, and then calls {@link #restart}. Twins are left as they are. */
    void empty(long slot, int slotBytes) {
        pages.beforeWrite(slot);
        for (int at = 0; at < slotBytes; at += Long.BYTES) {
            putLong(slot + at, 0);
        }
    }

    void restart() {
        size = 0;
        textBytes = 0;
    }

    private long home(long hash) {
        return start + ((hash >>> shift) & mask);
    }

    private long next(long slot, int slotBytes) {
        return start + ((slot - start + slotBytes) & mask);
    }

    private void take(long slot, int tag) {
        list(slot, 1);
        pages.put(slot, tag);
    }

    private void list(long slot, int newKeys) {
        if (size + newKeys > mostKeys) {
            throw full();
        }
        long end = order + (long) size * Integer.BYTES;
        pages.beforeWrite(end);
        Memory.putInt(end, (int) (slot - start));
        size += newKeys;
    }

    private void store(GuardedText text, long key) {
        putLong(key, text.first);
        putLong(key + Long.BYTES, text.length <= GuardedText.SHORT_BYTES ? text.second : spill(text));
    }

    private long spill(GuardedText text) {
        long block = texts + textBytes;
        textBytes += (text.length + 2L * Long.BYTES - 1) & -Long.BYTES;
        if (textBytes > (long) mostKeys * TEXT_BYTES_PER_KEY) {
            throw full();
        }
        pages.put(block, text.length);
        for (int at = 0; at < text.length; at += Long.BYTES) {
            pages.put(block + Long.BYTES + at, LongWords.get(text.bytes, at));
        }
        return block;
    }

    private IllegalStateException full() {
        return new IllegalStateException("a table that was sized for " + mostKeys + " keys is full: size it for more");
    }
}
