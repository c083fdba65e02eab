package io.millrace.bench.report;

import io.millrace.bench.measure.Percentiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** All that one run on one JDK has measured. As a file, each figure is a line of its topic, subject, metric, round and value, with tabs between. */
final class Figures {
    private static final String HEADER = "topic\tsubject\tmetric\tround\tvalue";
    private static final String NOTE = "# ";

    /** Such as the machine and the command. */
    final Map<String, String> notes = new LinkedHashMap<>();

    private final List<Figure> all = new ArrayList<>();

    private record Figure(String topic, String subject, String metric, int round, double value) {}

    static Figures read(Path file) throws IOException {
        Figures figures = new Figures();
        for (String line : Files.readAllLines(file)) {
            String[] parts = line.split("\t", -1);
            if (line.startsWith(NOTE)) {
                figures.notes.put(parts[0].substring(NOTE.length()), parts[1]);
            } else if (!line.equals(HEADER)) {
                figures.add(parts[0], parts[1], parts[2], Integer.parseInt(parts[3]), Double.parseDouble(parts[4]));
            }
        }
        return figures;
    }

    void write(Path file) throws IOException {
        List<String> lines = new ArrayList<>();
        notes.forEach((name, text) -> lines.add(NOTE + name + "\t" + text));
        lines.add(HEADER);
        all.forEach(each -> lines.add(String.join(
                "\t",
                each.topic,
                each.subject,
                each.metric,
                Integer.toString(each.round),
                Markdown.digits(each.value, 5))));
        Files.write(file, lines);
    }

    void add(String topic, String subject, String metric, int round, double value) {
        all.add(new Figure(topic, subject, metric, round, value));
    }

    List<String> topics() {
        return all.stream().map(Figure::topic).distinct().toList();
    }

    List<String> subjects(String topic) {
        return all.stream()
                .filter(each -> each.topic.equals(topic))
                .map(Figure::subject)
                .distinct()
                .toList();
    }

    List<String> metrics(String topic) {
        return all.stream()
                .filter(each -> each.topic.equals(topic))
                .map(Figure::metric)
                .distinct()
                .toList();
    }

    Map<Integer, Double> byRound(String topic, String subject, String metric) {
        return all.stream()
                .filter(each -> each.topic.equals(topic) && each.subject.equals(subject) && each.metric.equals(metric))
                .collect(Collectors.toMap(Figure::round, Figure::value));
    }

    /** NaN where nothing was measured, here and below. */
    double median(String topic, String subject, String metric) {
        return Percentiles.median(byRound(topic, subject, metric).values());
    }

    /** The median of the ratios within each round. */
    static double ratio(Map<Integer, Double> over, Map<Integer, Double> under) {
        return Percentiles.median(over.keySet().stream()
                .filter(under::containsKey)
                .map(round -> over.getOrDefault(round, 0.0) / under.getOrDefault(round, 0.0))
                .toList());
    }

    double ratio(String topic, String over, String under, String metric) {
        return ratio(byRound(topic, over, metric), byRound(topic, under, metric));
    }
}
