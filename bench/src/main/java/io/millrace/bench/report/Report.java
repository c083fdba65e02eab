package io.millrace.bench.report;

import io.millrace.bench.everyday.Comparison;
import io.millrace.bench.measure.Percentiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes the report and its charts, from the raw results in a folder. */
final class Report {
    private static final Pattern RAW = Pattern.compile("raw-jdk(\\d+)\\.tsv");

    private Report() {}

    static Path rawFile(Path folder, int jdk) {
        return folder.resolve("raw-jdk" + jdk + ".tsv");
    }

    static void write(Path folder) throws IOException {
        SortedMap<Integer, Figures> runs = new TreeMap<>();
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.toList()) {
                Matcher name = RAW.matcher(file.getFileName().toString());
                if (name.matches()) {
                    runs.put(Integer.valueOf(name.group(1)), Figures.read(file));
                }
            }
        }
        if (runs.isEmpty()) {
            throw new IOException(folder + " holds no raw results: make some with bench/run full");
        }
        StringBuilder text = new StringBuilder(
                "# Performance\n\n`bench/run full` writes this page, and [everyday pipelines](everyday.md), [patterns](patterns.md), [updates](updates.md), [Kafka to Kafka](kafka.md), [change capture](capture.md) and [the search sink](search.md) have their own. [The method](../docs/benchmarks.md) says what each"
                        + " workload is and how it is measured. A figure is the median of its rounds, with the least and the greatest in brackets.\n\n");
        text.append(summary(runs))
                .append("\n## Runs\n\n")
                .append(setUps(runs))
                .append("\n## Targets\n\n")
                .append(targets(runs));
        for (Map.Entry<Integer, Figures> run : runs.entrySet()) {
            text.append("\n## JDK ").append(run.getKey()).append("\n\n");
            for (int rate : LatencyRounds.RATES) {
                if (run.getValue().subjects(LatencyRounds.topic(rate)).isEmpty()) {
                    continue;
                }
                String chart = "latency-jdk" + run.getKey() + "-" + rate + ".png";
                LatencyChart.write(
                        run.getValue(), LatencyRounds.topic(rate), "JDK " + run.getKey(), folder.resolve(chart));
                text.append("![Latency by percentile of ")
                        .append(LatencyRounds.topic(rate))
                        .append("](")
                        .append(chart)
                        .append(")\n\n");
            }
            text.append(tables(run.getValue()));
        }
        Files.writeString(folder.resolve("README.md"), text);
    }

    /** A table for each topic. */
    static String tables(Figures figures) {
        List<String> latencies = Stream.concat(
                        Percentiles.USUAL.stream().map(Percentiles::metric), Stream.of(LatencyRounds.VS_RING))
                .toList();
        List<String> paced =
                LatencyRounds.RATES.stream().map(LatencyRounds::topic).toList();
        return figures.topics().stream()
                .map(topic -> topic.equals(Comparison.Start.USUAL.toString())
                        ? EverydayRounds.table(figures, Comparison.Start.USUAL)
                        : Markdown.table(
                                figures,
                                topic,
                                paced.contains(topic) ? latencies : figures.metrics(topic),
                                Set.of(
                                        ThroughputRounds.NS,
                                        ThroughputRounds.VS_FLOOR,
                                        ThroughputRounds.VS_GUARDED,
                                        CommandRounds.RATE,
                                        CommandRounds.FIRST_RESULT)::contains))
                .collect(Collectors.joining("\n"));
    }

    /** A line for each kind of target. */
    private static String summary(SortedMap<Integer, Figures> runs) {
        List<Map<String, List<Targets.Target>>> byJdk =
                runs.values().stream().map(run -> new Targets(run).byKind()).toList();
        List<List<String>> rows = new ArrayList<>();
        for (String kind : byJdk.get(0).keySet()) {
            rows.add(Stream.concat(Stream.of(kind), byJdk.stream().map(run -> score(run.getOrDefault(kind, List.of()))))
                    .toList());
        }
        return Markdown.table(header(runs, "Targets met"), rows);
    }

    private static String score(List<Targets.Target> targets) {
        String score = targets.stream().filter(Targets.Target::isMet).count() + " of " + targets.size();
        return targets.stream()
                .filter(target -> !target.isMet() && !Double.isNaN(target.figure()))
                .max(Comparator.comparingDouble(Targets.Target::shortfall))
                .map(worst -> score + ". Furthest off: " + worst.what() + ", at " + Markdown.number(worst.figure())
                        + " for a target of " + Markdown.number(worst.bound()))
                .orElse(score);
    }

    private static String setUps(SortedMap<Integer, Figures> runs) {
        List<List<String>> rows = new ArrayList<>();
        for (String note : BenchMain.SET_UP) {
            rows.add(Stream.concat(Stream.of(note), runs.values().stream().map(run -> run.notes.getOrDefault(note, "")))
                    .toList());
        }
        rows.add(Stream.concat(
                        Stream.of("Raw results"),
                        runs.keySet().stream()
                                .map(jdk -> rawFile(Path.of(""), jdk))
                                .map(file -> "[" + file + "](" + file + ")"))
                .toList());
        return Markdown.table(header(runs, "Run"), rows);
    }

    private static String targets(SortedMap<Integer, Figures> runs) {
        List<List<Targets.Target>> byJdk =
                runs.values().stream().map(run -> new Targets(run).all()).toList();
        List<List<String>> rows = new ArrayList<>();
        for (int i = 0; i < byJdk.get(0).size(); i++) {
            Targets.Target first = byJdk.get(0).get(i);
            List<String> row = new ArrayList<>(List.of(first.what(), bound(first)));
            for (List<Targets.Target> targets : byJdk) {
                row.add(figure(targets.get(i)));
            }
            rows.add(row);
        }
        return Markdown.table(header(runs, "What", "Target"), rows);
    }

    /** Only the targets that these figures say something about. */
    static String measuredTargets(Figures figures) {
        return Markdown.table(
                List.of("What", "Target", "Figure"),
                new Targets(figures)
                        .all().stream()
                                .filter(target -> !Double.isNaN(target.figure()))
                                .map(target -> List.of(target.what(), bound(target), figure(target)))
                                .toList());
    }

    private static String bound(Targets.Target target) {
        return (target.isCeiling() ? "at most " : "at least ") + Markdown.number(target.bound());
    }

    private static String figure(Targets.Target target) {
        return Double.isNaN(target.figure())
                ? "not measured"
                : Markdown.number(target.figure()) + (target.isMet() ? "" : " **missed**");
    }

    private static List<String> header(SortedMap<Integer, Figures> runs, String... first) {
        return Stream.concat(Stream.of(first), runs.keySet().stream().map(jdk -> "JDK " + jdk))
                .toList();
    }
}
