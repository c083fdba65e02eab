package io.millrace.bench.measure;

import java.util.Optional;
import org.HdrHistogram.Histogram;

/** How a measuring JVM hands a figure to the harness: as a line of its standard output. */
public record Measurement(String metric, double value) {
    private static final String MARK = "figure\t";

    /** The figure in a line, if it is such a line. */
    public static Optional<Measurement> in(String line) {
        String[] parts = line.split("\t", -1);
        return line.startsWith(MARK)
                ? Optional.of(new Measurement(parts[1], Double.parseDouble(parts[2])))
                : Optional.empty();
    }

    static void report(String metric, double value) {
        System.out.println(MARK + metric + "\t" + value);
    }

    /** Reports the usual percentiles of a histogram of nanoseconds, in microseconds. */
    static void reportPercentiles(Histogram histogram) {
        Percentiles.USUAL.forEach(
                percentile -> report(Percentiles.metric(percentile), Percentiles.us(histogram, percentile)));
    }
}
