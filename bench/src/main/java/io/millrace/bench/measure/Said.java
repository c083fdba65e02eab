package io.millrace.bench.measure;

import java.util.Optional;
import org.HdrHistogram.Histogram;

/** How a measuring JVM hands a figure to the harness: as a line of its standard output. */
public record Said(String metric, double value) {
    private static final String MARK = "figure\t";

    /** The figure in a line, if it is such a line. */
    public static Optional<Said> in(String line) {
        String[] parts = line.split("\t", -1);
        return line.startsWith(MARK) ? Optional.of(new Said(parts[1], Double.parseDouble(parts[2]))) : Optional.empty();
    }

    static void say(String metric, double value) {
        System.out.println(MARK + metric + "\t" + value);
    }

    /** Says the usual percentiles of a histogram of nanoseconds, in microseconds. */
    static void sayPercentiles(Histogram histogram) {
        Percentiles.USUAL.forEach(
                percentile -> say(Percentiles.metric(percentile), Percentiles.us(histogram, percentile)));
    }
}
