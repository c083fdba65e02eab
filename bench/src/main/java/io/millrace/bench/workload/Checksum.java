package io.millrace.bench.workload;

import java.util.Arrays;

/** The right checksums of one, two and three laps. Those of longer runs lie on the same parabola. */
public record Checksum(long one, long two, long three) {
    public static Checksum of(Workload workload) {
        return new Checksum(workload.slowChecksum(1), workload.slowChecksum(2), workload.slowChecksum(3));
    }

    /** The reverse of {@link #toString}. */
    public static Checksum parse(String text) {
        long[] sums = Arrays.stream(text.split("/")).mapToLong(Long::parseLong).toArray();
        return new Checksum(sums[0], sums[1], sums[2]);
    }

    public long after(long laps) {
        return one + (laps - 1) * (two - one) + (laps - 1) * (laps - 2) / 2 * (three - 2 * two + one);
    }

    /** Throws unless this is the checksum of so many laps, so that nobody wins by skipping work. */
    public void check(String who, long laps, long checksum) {
        if (checksum != after(laps)) {
            throw new IllegalStateException(who + " has the checksum " + checksum + " after " + laps
                    + " laps, and the right one is " + after(laps));
        }
    }

    @Override
    public String toString() {
        return one + "/" + two + "/" + three;
    }
}
