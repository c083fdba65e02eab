package io.millrace.bench;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs the benchmarks in interleaved rounds, each in a new JVM, and prints a Markdown table. Ratios are taken within a round. */
public final class Report {
    private static final int DEFAULT_ROUNDS = 5;
    private static final List<String> CONTENDERS = List.of("handWritten", "inline", "staged", "stagedBatches");

    private record Sample(double ns, double ratio, double bytes) {}

    private Report() {}

    /** The one optional argument is the number of rounds. */
    public static void main(String[] args) throws RunnerException {
        if (args.length > 1 || (args.length == 1 && !args[0].matches("[1-9][0-9]{0,2}"))) {
            System.err.println("usage: bench/run [ROUNDS], with 1 to 999 rounds");
            System.exit(2);
        }
        int rounds = args.length == 0 ? DEFAULT_ROUNDS : Integer.parseInt(args[0]);
        Map<String, List<Sample>> samples = new LinkedHashMap<>();
        List<Double> alternatingRatios = new ArrayList<>();
        for (int round = 1; round <= rounds; round++) {
            RunResult alternating = run("alternating");
            alternatingRatios.add(score(alternating, "inlineNs") / score(alternating, "handWrittenNs"));
            double floorNs = Double.NaN;
            for (String contender : CONTENDERS) {
                RunResult result = run(contender);
                double ns = result.getPrimaryResult().getScore();
                floorNs = Double.isNaN(floorNs) ? ns : floorNs;
                double bytes = score(result, "gc.alloc.rate.norm");
                samples.computeIfAbsent(contender, name -> new ArrayList<>()).add(new Sample(ns, ns / floorNs, bytes));
                System.err.printf(Locale.ROOT, "round %d of %d: %s takes %.1f ns%n", round, rounds, contender, ns);
            }
        }
        System.out.printf(
                Locale.ROOT,
                "JDK %s, %d cores, median of %d rounds (least to most)%n%n",
                System.getProperty("java.version"),
                Runtime.getRuntime().availableProcessors(),
                rounds);
        System.out.println("| W1 | ns per event | times the hand-written loop | bytes per event |\n|---|---|---|---|");
        samples.forEach((contender, runs) -> System.out.println("| "
                + String.join(
                        " | ",
                        contender,
                        spread(runs, Sample::ns, "%.1f"),
                        spread(runs, Sample::ratio, "%.2f"),
                        spread(runs, Sample::bytes, "%.4f"))
                + " |"));
        System.out.println("\nAlternating in one JVM, inline takes " + spread(alternatingRatios, ratio -> ratio, "%.2f")
                + " times the hand-written loop's time.");
    }

    private static double score(RunResult result, String name) {
        return Objects.requireNonNull(result.getSecondaryResults().get(name)).getScore();
    }

    private static RunResult run(String contender) throws RunnerException {
        return new Runner(new OptionsBuilder()
                        .include(W1Benchmark.class.getName() + "." + contender + "$")
                        .addProfiler(GCProfiler.class)
                        .shouldFailOnError(true)
                        .verbosity(VerboseMode.SILENT)
                        .build())
                .runSingle();
    }

    static <T> String spread(List<T> runs, Function<T, Double> figure, String format) {
        List<Double> sorted = runs.stream().map(figure).sorted().toList();
        double median = (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
        return String.format(
                Locale.ROOT,
                format + " (" + format + " to " + format + ")",
                median,
                sorted.get(0),
                sorted.get(sorted.size() - 1));
    }
}
