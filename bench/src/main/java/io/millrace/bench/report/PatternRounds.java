package io.millrace.bench.report;

import io.millrace.bench.contest.Entry;
import io.millrace.bench.contest.Roster;
import io.millrace.bench.measure.Measurement;
import io.millrace.bench.measure.PatternLaps;
import io.millrace.bench.own.Language;
import io.millrace.bench.pattern.PatternEvents;
import io.millrace.bench.pattern.PatternRoster;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;

/** Measures both patterns, in a JVM for each entry and round, and spells their page. */
record PatternRounds(Figures figures, Jvms jvms) {
    private static final int OWN_SECONDS = 4;
    private static final int PEER_SECONDS = 8;
    private static final int TIMES_PEER = 3;
    private static final int TIMES_HAND = 3;
    private static final List<String> METRICS =
            List.of(PatternLaps.NS, PatternLaps.BYTES, PatternLaps.HAND_NS, PatternLaps.HAND_RATIO);

    void measure(int rounds) throws IOException, InterruptedException {
        for (int round = 0; round < rounds; round++) {
            for (String workload : PatternEvents.NAMES) {
                List<Entry> entries = new ArrayList<>(entriesOf(workload));
                Collections.rotate(entries, round);
                for (Entry entry : entries) {
                    measure(entry, round);
                }
            }
        }
    }

    String page() {
        List<List<String>> targets = new ArrayList<>();
        for (String workload : PatternEvents.NAMES) {
            for (Language language : Language.values()) {
                targets.add(targetsOf(workload, PatternRoster.nameOf(language)));
            }
        }
        return """
                # Patterns

                %s wrote this page on %s, with %s on %s. [The method](../docs/benchmarks.md#patterns) says what is measured.
                A figure is the median of the rounds, with their least and greatest. The load average was %s at the end.

                %s
                %s""".formatted(
                figures.notes.get("Command"),
                figures.notes.get("Date"),
                figures.notes.get("JDK"),
                figures.notes.get("Machine"),
                Markdown.digits(ManagementFactory.getOperatingSystemMXBean().getSystemLoadAverage(), 2),
                Markdown.table(
                        List.of(
                                "Targets",
                                "Bytes per event: under 0.01",
                                "Throughput over the faster peer's: at least " + TIMES_PEER,
                                "Time over the hand-written: at most " + TIMES_HAND),
                        targets),
                PatternEvents.NAMES.stream()
                        .map(workload ->
                                Markdown.table(figures, workload, METRICS, metric -> !metric.equals(PatternLaps.BYTES)))
                        .collect(Collectors.joining("\n")));
    }

    private void measure(Entry entry, int round) throws IOException, InterruptedException {
        List<String> arguments = List.of(
                entry.workload(), entry.name(), Integer.toString(Jvms.isPeer(entry) ? PEER_SECONDS : OWN_SECONDS));
        System.err.println("round " + round + ", " + entry.workload() + ", " + entry.name());
        Jvms.output(Jvms.java(
                        jvms.classPathOf(entry),
                        Jvms.flags(Jvms.HEAP_MB, entry.jvmFlags()),
                        PatternLaps.class.getName(),
                        arguments))
                .stream()
                .flatMap(line -> Measurement.in(line).stream())
                .forEach(figure -> figures.add(entry.workload(), entry.name(), figure.metric(), round, figure.value()));
    }

    private List<String> targetsOf(String workload, String own) {
        double bytes = figures.median(workload, own, PatternLaps.BYTES);
        double timesHand = figures.median(workload, own, PatternLaps.HAND_RATIO);
        double timesPeer = entriesOf(workload).stream()
                .filter(Jvms::isPeer)
                .mapToDouble(peer -> figures.ratio(workload, peer.name(), own, PatternLaps.NS))
                .min()
                .orElseThrow();
        return List.of(
                workload + ", " + own,
                judged(bytes, bytes < 0.01),
                judged(timesPeer, timesPeer >= TIMES_PEER),
                judged(timesHand, timesHand <= TIMES_HAND));
    }

    private static String judged(double figure, boolean isMet) {
        return Markdown.number(figure) + (isMet ? ", met" : ", **missed**");
    }

    /** The hand-written one runs beside each. */
    private static List<Entry> entriesOf(String workload) {
        return Roster.all().stream()
                .filter(entry ->
                        entry.workload().equals(workload) && !entry.name().equals(PatternRoster.BY_HAND))
                .toList();
    }
}
