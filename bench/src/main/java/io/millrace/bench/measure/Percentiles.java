package io.millrace.bench.measure;

import java.math.BigDecimal;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;

/** The points that are reported, of histograms of nanoseconds and of rounds. */
public final class Percentiles {
    public static final List<Double> USUAL = List.of(50.0, 90.0, 99.0, 99.9, 99.99, 100.0);

    private Percentiles() {}

    /** One that never grows, so that recording allocates nothing. */
    public static Histogram newHistogram() {
        return new Histogram(TimeUnit.HOURS.toNanos(1), 2);
    }

    /** NaN if there are none. */
    public static double median(Collection<Double> values) {
        List<Double> sorted = values.stream().sorted().toList();
        return sorted.isEmpty()
                ? Double.NaN
                : (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    public static String metric(double percentile) {
        return (percentile == 100
                        ? "max"
                        : "p"
                                + BigDecimal.valueOf(percentile)
                                        .stripTrailingZeros()
                                        .toPlainString()) + ", µs";
    }

    public static double us(Histogram histogram, double percentile) {
        return histogram.getValueAtPercentile(percentile) / 1e3;
    }
}
