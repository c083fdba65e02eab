package io.millrace.state.internal.map;

import static io.millrace.state.internal.StateStore.NONE;

import io.millrace.state.internal.Memory;
import io.millrace.state.internal.Page;
import io.millrace.state.internal.PageView;
import io.millrace.state.internal.StateStore;

/**
 * One open-addressed table of an index: a power of two of buckets, each a cache line. All of a bucket's tags are
 * compared at once, so finding a key takes no branch that depends on where in the bucket it lies.
 *
 * <pre>
 * bucket    0           8
 *           [ control ][ slot 0 ] ... [ slot 6 ]
 * control   bits 8i to 8i+7: the tag of slot i, 0 when empty; bits 56 to 63: keys that overflowed this bucket
 * hash      63       52 51          36 35   28
 *           [ bucket  ][ directory   ][ tag ][ unused ]
 * slot      63       55 54       32 31         16 15           3 2        0
 *           [ bucket  ][ page id  ][ directory  ][ offset / 8  ][ bucket  ]    an address, with hash bits in its gaps
 * </pre>
 *
 * A key that finds its bucket full goes to the next. Counting those, in place of tombstones, keeps removal from degrading the table. Slots carry enough of the hash to be moved without reading any key.
 */
public final class IndexSegment {
    static final int BUCKET_BYTES = 64;
    public static final int BUCKET_SHIFT = 52;
    public static final int DIRECTORY_SHIFT = 36;
    static final int MAX_BUCKETS = 1 << (Long.SIZE - BUCKET_SHIFT);

    private static final int TAG_SHIFT = 28;
    private static final int OVERFLOW_SHIFT = 56;
    private static final long BUCKET_BITS = -1L << BUCKET_SHIFT;
    private static final long SLOT_DIRECTORY_BITS = 0xFFFF_0000L;
    private static final long SLOT_ENTRY_BITS = StateStore.address((1 << StateStore.PAGE_ID_BITS) - 1, Page.BYTES - 8);

    private static final long EACH_BYTE = 0x0001_0101_0101_0101L;
    private static final long LOW_BITS = 0x7F * EACH_BYTE;
    private static final long HIGH_BITS = 0x80 * EACH_BYTE;

    /** The overflow count saturates here and never falls again, which costs time but loses no key. */
    private static final int MAX_OVERFLOW = 0xFF;

    private IndexSegment() {}

    /** The first entry with this hash's tag in its own bucket, or NONE. */
    static long guess(StateStore store, long segment, int mask, long hash) {
        long bucket = store.readPointer(segment + bucket(0, mask, home(hash)), BUCKET_BYTES);
        long matches = matches(Memory.getLong(bucket), tag(hash));
        return matches == 0 ? NONE : entry(Memory.getLong(bucket + slot(0, matches)));
    }

    /** The entry that has this hash, after skipping {@code skip} of them, or NONE. */
    static long find(PageView page, int base, int mask, long hash, int skip) {
        for (int step = 0; step <= mask; step++) {
            int bucket = bucket(base, mask, home(hash) + step);
            long control = page.getLong(bucket);
            for (long matches = matches(control, tag(hash)); matches != 0; matches &= matches - 1) {
                long slot = page.getLong(slot(bucket, matches));
                if (slot == pack(hash, entry(slot)) && skip-- == 0) {
                    return entry(slot);
                }
            }
            if (control >>> OVERFLOW_SHIFT == 0) {
                break;
            }
        }
        return NONE;
    }

    /** Removes an entry, and says whether it was there. */
    static boolean remove(PageView page, int base, int mask, long hash, long entry) {
        long slot = pack(hash, entry);
        for (int step = 0; step <= mask; step++) {
            int bucket = bucket(base, mask, home(hash) + step);
            long control = page.getLong(bucket);
            for (long matches = matches(control, tag(hash)); matches != 0; matches &= matches - 1) {
                if (page.getLong(slot(bucket, matches)) == slot) {
                    page.putLong(bucket, control & ~(0xFFL << tagShift(matches)));
                    for (int passed = 0; passed < step; passed++) {
                        countOverflow(page, bucket(base, mask, home(hash) + passed), -1);
                    }
                    return true;
                }
            }
        }
        return false;
    }

    /** Hands each of a segment's entries to {@link HashIndex#addMoved}. */
    static void moveAll(PageView page, int base, int mask, HashIndex index) {
        for (int i = 0; i <= mask; i++) {
            int bucket = bucket(base, mask, i);
            long control = page.getLong(bucket);
            for (long used = matches(control, 0) ^ HIGH_BITS; used != 0; used &= used - 1) {
                long slot = page.getLong(slot(bucket, used));
                long tag = (control >>> tagShift(used)) & 0xFF;
                index.addMoved(hash(slot) | (tag << TAG_SHIFT), entry(slot));
            }
        }
    }

    static void add(PageView page, int base, int mask, long hash, long entry) {
        for (int i = home(hash); ; i++) {
            int bucket = bucket(base, mask, i);
            long control = page.getLong(bucket);
            long empty = matches(control, 0);
            if (empty != 0) {
                page.putLong(slot(bucket, empty), pack(hash, entry));
                page.putLong(bucket, control | (tag(hash) << tagShift(empty)));
                return;
            }
            countOverflow(page, bucket, 1);
        }
    }

    private static void countOverflow(PageView page, int bucket, long change) {
        long control = page.getLong(bucket);
        if (control >>> OVERFLOW_SHIFT != MAX_OVERFLOW) {
            page.putLong(bucket, control + (change << OVERFLOW_SHIFT));
        }
    }

    /** Sets the high bit of each of the seven tag bytes that equals {@code tag}. */
    private static long matches(long control, long tag) {
        long difference = control ^ (tag * EACH_BYTE);
        return ~(((difference & LOW_BITS) + LOW_BITS) | difference) & HIGH_BITS;
    }

    private static int tagShift(long matches) {
        return Long.numberOfTrailingZeros(matches) - 7;
    }

    /** A match in byte i is bit 8i + 7, and slot i lies at byte 8i + 8. */
    private static int slot(int bucket, long matches) {
        return bucket + Long.numberOfTrailingZeros(matches) + 1;
    }

    private static int home(long hash) {
        return (int) (hash >>> BUCKET_SHIFT);
    }

    private static int bucket(int base, int mask, int index) {
        return base + (index & mask) * BUCKET_BYTES;
    }

    private static long tag(long hash) {
        return Math.max((int) (hash >>> TAG_SHIFT) & 0xFF, 1);
    }

    private static long pack(long hash, long entry) {
        return entry | Long.rotateLeft(hash & BUCKET_BITS, 3) | ((hash >>> 20) & SLOT_DIRECTORY_BITS);
    }

    private static long hash(long slot) {
        return (Long.rotateRight(slot, 3) & BUCKET_BITS) | ((slot & SLOT_DIRECTORY_BITS) << 20);
    }

    private static long entry(long slot) {
        return slot & SLOT_ENTRY_BITS;
    }
}
