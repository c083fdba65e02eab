package io.millrace.bench.guarded;

import static io.millrace.state.internal.Memory.getLong;
import static io.millrace.state.internal.Memory.putLong;

/**
 * The result of a symbol's window, valid until the sink returns, and the three words that it is added up in.
 *
 * <pre>
 * [ rows, shifted past the flag for having seen a size ][ sum of sizes ][ highest price plus BIAS; 0 for none ]
 * </pre>
 */
public final class SymbolWindow {
    static final int BYTES = 24;

    private static final int COUNT_SHIFT = 2;
    private static final int VOLUME = 8;
    private static final int HIGH = 16;

    /** Makes every price positive. */
    private static final long BIAS = 1L << 62;

    public final GuardedText symbol = new GuardedText();
    public boolean hasSymbol;
    public long startNs;
    public long count;
    public boolean hasVolume;
    public long volume;

    private long biasedHigh;

    /** {@link Step#NO_PRICE} for NULL. */
    public long high() {
        return biasedHigh == 0 ? Step.NO_PRICE : biasedHigh - BIAS;
    }

    static boolean isEmpty(long sums) {
        return getLong(sums) == 0;
    }

    /** Adds a row to words that are ready to be written. Where the sum would overflow, it changes nothing and returns false. */
    static boolean add(long sums, Trade trade) {
        long size = trade.has(Trade.SIZE) ? trade.size : 0;
        long before = getLong(sums + VOLUME);
        if (Step.overflows(before, size, before + size)) {
            return false;
        }
        putLong(sums, (getLong(sums) + (1 << COUNT_SHIFT)) | (trade.present & Trade.SIZE));
        putLong(sums + VOLUME, before + size);
        putLong(sums + HIGH, max(getLong(sums + HIGH), trade.has(Trade.PRICE) ? trade.price + BIAS : 0));
        return true;
    }

    static void clear(long sums) {
        putLong(sums, 0);
        putLong(sums + VOLUME, 0);
        putLong(sums + HIGH, 0);
    }

    /** Starts the result of the key in a slot, with no rows. */
    void start(long slot, long windowStartNs) {
        int tag = (int) (getLong(slot) & Table.TEXT_TAG) >> Table.TAG_SHIFT;
        symbol.load(slot + Table.KEY, tag);
        hasSymbol = tag != GuardedText.NULL;
        startNs = windowStartNs;
        count = 0;
        hasVolume = false;
        volume = 0;
        biasedHigh = 0;
    }

    /** Returns false where the sum overflows. */
    boolean merge(long sums) {
        long before = volume;
        long more = getLong(sums + VOLUME);
        count += getLong(sums) >>> COUNT_SHIFT;
        hasVolume |= (getLong(sums) & Trade.SIZE) != 0;
        volume += more;
        biasedHigh = max(biasedHigh, getLong(sums + HIGH));
        return !Step.overflows(before, more, volume);
    }

    /** With no branch, of two that are not negative. */
    private static long max(long one, long other) {
        long over = one - other;
        return one - (over & (over >> 63));
    }
}
