package io.millrace.bench.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.bench.contest.Entry;
import io.millrace.bench.floor.Floors;
import io.millrace.bench.measure.PacedRun;
import io.millrace.bench.measure.Percentiles;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.zip.DataFormatException;
import org.HdrHistogram.Histogram;

/** Measures the latency of entries of W2. Each has a JVM of its own, and they take turns of half a second or less, so all meet the same machine. */
final class LatencyRounds implements AutoCloseable {
    static final List<Integer> RATES = List.of(100_000, 1_000_000);

    /** The median of each turn, where the other metrics are of all turns together. */
    static final String TURN_P50 = "p50 of a turn, µs";

    static final String VS_RING = "p50 over the bare ring's";

    /** The points of the charts. */
    static final List<Double> LADDER =
            List.of(10.0, 50.0, 75.0, 90.0, 95.0, 98.0, 99.0, 99.5, 99.8, 99.9, 99.95, 99.98, 99.99, 99.999, 100.0);

    /** A bare ring that is slower than this has been waiting for a core. */
    private static final double MAX_RING_US = 10;

    private static final int FAST_LAPS = 2;
    private static final int WARM_UP_RATE = 1_000_000;

    private final Map<Entry, Process> runs = new LinkedHashMap<>();
    private final Figures figures;

    LatencyRounds(Figures figures, Jvms jvms, List<Entry> entries) throws IOException, DataFormatException {
        this.figures = figures;
        for (Entry entry : entries) {
            runs.put(
                    entry,
                    Jvms.java(
                                    jvms.classPathOf(entry),
                                    Jvms.flags(Jvms.SMALL_HEAP_MB, entry.jvmFlags()),
                                    PacedRun.class.getName(),
                                    List.of(entry.name()))
                            .start());
            answer(entry);
            turn(entry, WARM_UP_RATE, 1); // Until its first turn is over, its threads may spin.
        }
    }

    static String topic(int rate) {
        return String.format(Locale.ROOT, "W2 at %,d a second", rate);
    }

    /** Whether other work took the cores, which makes every ratio at this rate about 1. */
    static boolean wasCrowded(Figures figures, int rate) {
        return figures.median(topic(rate), Floors.RING, TURN_P50) > MAX_RING_US;
    }

    /** Short turns, so that the code that ends one gets compiled too, and a slow one, which takes other branches. */
    void warmUp(Entry entry, int turns) throws IOException, DataFormatException {
        for (int i = 0; i < turns; i++) {
            turn(entry, i == 1 ? RATES.get(0) : WARM_UP_RATE, 1);
        }
    }

    void measure(int rate, int rounds) throws IOException, DataFormatException {
        Map<Entry, Histogram> totals = new LinkedHashMap<>();
        for (int round = 1; round <= rounds; round++) {
            System.err.println("round " + round + ", " + topic(rate));
            for (Entry entry : runs.keySet()) {
                Histogram turn = turn(entry, rate, rate < WARM_UP_RATE ? 1 : FAST_LAPS);
                totals.computeIfAbsent(entry, unused -> Percentiles.newHistogram())
                        .add(turn);
                figures.add(topic(rate), entry.name(), TURN_P50, round, Percentiles.us(turn, 50));
            }
        }
        totals.forEach((entry, total) -> {
            LADDER.forEach(percentile -> figures.add(
                    topic(rate), entry.name(), Percentiles.metric(percentile), 0, Percentiles.us(total, percentile)));
            figures.add(
                    topic(rate),
                    entry.name(),
                    VS_RING,
                    0,
                    figures.ratio(topic(rate), entry.name(), Floors.RING, TURN_P50));
        });
        if (wasCrowded(figures, rate)) {
            System.err.println("warning: in " + topic(rate) + ", the bare ring's p50 is over "
                    + Markdown.number(MAX_RING_US)
                    + " µs, so these latencies and their ratios mean nothing: run it again with two idle cores");
        }
    }

    /** Has each JVM check its output and end. */
    @Override
    public void close() throws IOException {
        try {
            for (Map.Entry<Entry, Process> run : runs.entrySet()) {
                run.getValue().outputWriter(UTF_8).close();
                Jvms.awaitSuccess(run.getValue(), run.getKey().name());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException(e);
        } finally {
            runs.values().forEach(Process::destroy);
        }
    }

    private Histogram turn(Entry entry, int rate, int laps) throws IOException, DataFormatException {
        Objects.requireNonNull(runs.get(entry))
                .outputWriter(UTF_8)
                .append(rate + " " + laps + "\n")
                .flush();
        return answer(entry);
    }

    private Histogram answer(Entry entry) throws IOException, DataFormatException {
        BufferedReader lines = Objects.requireNonNull(runs.get(entry)).inputReader(UTF_8);
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
            if (line.startsWith(PacedRun.MARK)) {
                return PacedRun.decode(line);
            }
        }
        throw new IOException(entry.name() + " ended in the middle of its run: see its message above");
    }
}
