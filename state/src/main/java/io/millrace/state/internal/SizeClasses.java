package io.millrace.state.internal;

/** The sizes that blocks come in: multiples of 8 up to 64, then four steps to each doubling. */
public final class SizeClasses {
    static final int MAX_BYTES = 1 << 30;
    static final int COUNT = classOf(MAX_BYTES) + 1;

    private SizeClasses() {}

    /** The smallest class that holds {@code bytes}. */
    public static int classOf(int bytes) {
        int last = Math.max(bytes - 1, 0);
        if (last < 64) {
            return last >>> 3;
        }
        int shift = 29 - Integer.numberOfLeadingZeros(last);
        return 4 * (shift - 3) + (last >>> shift);
    }

    public static int bytesOf(int sizeClass) {
        return sizeClass < 8 ? (sizeClass + 1) * 8 : ((sizeClass & 3) + 5) << (sizeClass / 4 + 2);
    }
}
