package io.millrace.bench.workload;

/** A count and sum for each of 10,000 keys, in windows that slide by half a second. A lap is ten seconds. */
public final class Sliding extends Amounts {
    public static final long SLIDE_NS = 500_000_000L;

    /** How many windows hold each event. */
    public final int overlap;

    public Sliding(int overlap) {
        super(1_000_000, W1.KEYS, 100);
        this.overlap = overlap;
    }

    @Override
    public long slowChecksum(int laps) {
        int windows = (int) (laps * lapNs / SLIDE_NS) + overlap;
        long[][] counts = new long[windows][W1.KEYS];
        long[][] sums = new long[windows][W1.KEYS];
        for (int lap = 0; lap < laps; lap++) {
            for (int i = 0; i < keys.length; i++) {
                int first = (int) ((lap * lapNs + offsetsNs[i]) / SLIDE_NS);
                for (int window = first; window < first + overlap; window++) {
                    counts[window][(int) keys[i]]++;
                    sums[window][(int) keys[i]] += amounts[i];
                }
            }
        }
        long checksum = 0;
        for (int window = 0; window < windows; window++) {
            for (int key = 0; key < W1.KEYS; key++) {
                checksum += windowDigest(key, counts[window][key], sums[window][key]);
            }
        }
        return checksum;
    }
}
