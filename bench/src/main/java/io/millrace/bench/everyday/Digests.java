package io.millrace.bench.everyday;

/**
 * What each result adds to a checksum, on every side. None is linear, so rows that are grouped wrongly add up to another sum. Where
 * rows give about as many results, only the length of its key's text counts, since hashing that would cost as much as the work.
 */
final class Digests {
    /** Stands for the NULL of a symbol's first row. */
    static final long NO_MOVE = Long.MIN_VALUE;

    private static final long ODD = 0x9E3779B97F4A7C15L;

    private Digests() {}

    static long candle(int symbolHash, long startNs, long prices, long volume, double vwap) {
        return mix(fold(fold(fold(fold(symbolHash, startNs), prices), volume), Double.doubleToLongBits(vwap)));
    }

    static long prices(long open, long high, long low, long close) {
        return fold(fold(fold(open, high), low), close);
    }

    static long move(int symbolLength, long move) {
        return mix(fold(symbolLength, move));
    }

    static long totals(int accountLength, int symbolLength, long count, long volume, long amount) {
        return mix(fold(fold(fold(accountLength * 64L + symbolLength, count), volume), amount));
    }

    static long window(long id, long startNs, long count, long amount, long largest) {
        return mix(fold(fold(fold(fold(id, startNs), count), amount), largest));
    }

    static long lookBacks(int cardLength, long count, long spent, long ofTheDay) {
        return mix(fold(fold(fold(cardLength, count), spent), ofTheDay));
    }

    static long pair(int symbolLength, long tradeNs, long price, long bid) {
        return mix(fold(fold(fold(symbolLength, tradeNs), price), bid));
    }

    /** The {@link String#hashCode} of ASCII text. */
    static int hash(byte[] ascii, int length) {
        int hash = 0;
        for (int i = 0; i < length; i++) {
            hash = 31 * hash + ascii[i];
        }
        return hash;
    }

    private static long fold(long digest, long value) {
        return digest * ODD + value;
    }

    private static long mix(long digest) {
        long spread = digest * ODD;
        return spread ^ spread >>> 29;
    }
}
