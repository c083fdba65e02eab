package io.millrace.bench.report;

import io.millrace.bench.disorder.DisorderCase;
import io.millrace.bench.everyday.Comparison;
import io.millrace.bench.floor.Floors;
import io.millrace.bench.measure.AlternatingLaps;
import io.millrace.bench.measure.DisorderCost;
import io.millrace.bench.measure.Endurance;
import io.millrace.bench.measure.FraudBesideFloor;
import io.millrace.bench.measure.Growth;
import io.millrace.bench.measure.Percentiles;
import io.millrace.bench.own.Language;
import io.millrace.bench.own.MillraceRoster;
import io.millrace.bench.own.RunMode;
import io.millrace.bench.workload.Nexmark;
import io.millrace.bench.workload.Workloads;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What Millrace aims for, and how each aim is worked out from the figures. A figure that was not measured is NaN. */
record Targets(Figures figures) {
    static final String STAGED = MillraceRoster.name(Language.JAVA, RunMode.STAGED);
    static final String STAGED_JOURNALED = MillraceRoster.name(Language.JAVA, RunMode.STAGED_JOURNALED);

    /** The queries that have a target in Java too. */
    private static final Set<Nexmark.Question> NEXMARK_IN_JAVA =
            Set.of(Nexmark.Question.Q5, Nexmark.Question.Q7, Nexmark.Question.Q8);

    /** {@code isCeiling} says that the figure is to be at most the bound, and not at least. */
    record Target(String what, boolean isCeiling, double bound, double figure) {
        boolean isMet() {
            return isCeiling ? figure <= bound : figure >= bound;
        }

        /** The factor by which it is missed. */
        double shortfall() {
            return isCeiling ? figure / bound : bound / figure;
        }
    }

    List<Target> all() {
        return byKind().values().stream().flatMap(List::stream).toList();
    }

    Map<String, List<Target>> byKind() {
        Map<String, List<Target>> kinds = new LinkedHashMap<>();
        kinds.put("Against plain Java", everyday());
        kinds.put("Disorder", disorder());
        kinds.put("Throughput", throughput());
        kinds.put("Latency", latency());
        kinds.put("Nexmark, against Flink", nexmark());
        kinds.put("Memory and pauses", memory());
        kinds.put("The command", command());
        return kinds;
    }

    double w1VsFloor(Language language) {
        return figures.median("w1", MillraceRoster.name(language, RunMode.INLINE), ThroughputRounds.VS_FLOOR);
    }

    double stagedVsRing(int rate) {
        return figures.ratio(LatencyRounds.topic(rate), STAGED, Floors.RING, LatencyRounds.TURN_P50);
    }

    double journaledVsFloor(int rate) {
        return figures.ratio(
                LatencyRounds.topic(rate), STAGED_JOURNALED, Floors.RING_AND_APPEND, LatencyRounds.TURN_P50);
    }

    /** The most that one of Millrace's entries allocates, of those with a journal or of those without. */
    double mostBytes(boolean journaled) {
        return Workloads.NAMES.stream()
                .flatMapToDouble(workload -> figures.subjects(workload).stream()
                        .filter(name -> isOwn(name) && isJournaled(name) == journaled)
                        .mapToDouble(name -> figures.median(workload, name, ThroughputRounds.BYTES)))
                .max()
                .orElse(Double.NaN);
    }

    private List<Target> everyday() {
        return Full.EVERYDAY_CASES.stream()
                .map(each -> atMost(
                        "`" + each + "`: time over plain Java's",
                        each.kind().target(),
                        figures.median(Comparison.Start.USUAL.toString(), each.name(), AlternatingLaps.RATIO)))
                .toList();
    }

    private List<Target> disorder() {
        return Stream.of(DisorderCase.values())
                .map(each -> atMost(
                        each.description() + ": times the CPU for ten times the rows",
                        DisorderCase.TARGET,
                        figures.median(DisorderRounds.TOPIC, each.label(), DisorderCost.RATIO)))
                .toList();
    }

    private List<Target> throughput() {
        List<Target> targets = new ArrayList<>();
        for (Language language : Language.values()) {
            targets.add(atMost("W1 inline in " + language + ": time, in hand-written loops", 2.5, w1VsFloor(language)));
        }
        for (String workload : List.of("w1", "w1-strings", "w2")) {
            for (Language language : Language.values()) {
                targets.add(atLeast(
                        workload.replace("w", "W").replace("-", " with ") + " inline in " + language
                                + ": throughput over the fastest peer's",
                        2.5,
                        lead(workload, MillraceRoster.name(language, RunMode.INLINE), Targets::isPeer)));
            }
        }
        targets.add(atMost(
                "W1 inline: time after warmUp, over that without",
                1,
                figures.ratio(
                        "w1",
                        MillraceRoster.name(Language.JAVA, RunMode.INLINE_WARMED),
                        MillraceRoster.name(Language.JAVA, RunMode.INLINE),
                        ThroughputRounds.NS)));
        targets.add(atMost(
                "W1 staged, single claims: time over a bare Disruptor's doing W1 by hand",
                1.5,
                figures.ratio("w1", STAGED, Floors.RING_AND_LOOP, ThroughputRounds.NS)));
        String crossing = figures.notes.getOrDefault(BenchMain.CROSSING_PEERS, "");
        targets.add(atLeast(
                "W1 " + RunMode.STAGED_BATCHES + ": throughput over the fastest peer's that crosses threads",
                4,
                lead(
                        "w1",
                        MillraceRoster.name(Language.JAVA, RunMode.STAGED_BATCHES),
                        List.of(crossing.split("; "))::contains)));
        return targets;
    }

    private List<Target> latency() {
        List<Target> targets = new ArrayList<>();
        for (int rate : LatencyRounds.RATES) {
            boolean crowded = LatencyRounds.wasCrowded(figures, rate);
            targets.add(atMost(
                    LatencyRounds.topic(rate) + ", staged: p50 over the bare ring's",
                    1.5,
                    crowded ? Double.NaN : stagedVsRing(rate)));
            targets.add(atMost(
                    LatencyRounds.topic(rate) + ", journaled: p50 over the bare ring and append's",
                    1.5,
                    crowded ? Double.NaN : journaledVsFloor(rate)));
        }
        String journaled = RunMode.INLINE_JOURNALED.toString();
        targets.add(atMost(
                "The fraud rule, inline and journaled: p50 over the plain loop's with a bare append",
                1,
                figures.median(Full.FRAUD_BESIDE_FLOOR, Language.JAVA.toString(), FraudBesideFloor.RATIO)));
        targets.add(atMost(
                "The fraud rule, inline and journaled: p99 over p50",
                5,
                Figures.ratio(
                        figures.byRound(Full.FRAUD, journaled, Percentiles.metric(99)),
                        figures.byRound(Full.FRAUD, journaled, Percentiles.metric(50)))));
        return targets;
    }

    private List<Target> nexmark() {
        List<Target> targets = new ArrayList<>();
        for (Nexmark.Question question : Nexmark.Question.values()) {
            String name = question.name().toLowerCase(Locale.ROOT);
            targets.add(atLeast(
                    "Nexmark " + name + " in SQL: throughput over Flink SQL's",
                    2,
                    lead(name, MillraceRoster.name(Language.SQL, RunMode.INLINE), "Flink SQL"::equals)));
            if (NEXMARK_IN_JAVA.contains(question)) {
                targets.add(atLeast(
                        "Nexmark " + name + " in Java: throughput over the faster Flink's",
                        2,
                        lead(name, MillraceRoster.name(Language.JAVA, RunMode.INLINE), Targets::isPeer)));
            }
        }
        return targets;
    }

    private List<Target> memory() {
        String inline = RunMode.INLINE.toString();
        String journaled = RunMode.INLINE_JOURNALED.toString();
        String java = MillraceRoster.name(Language.JAVA, RunMode.INLINE);
        return List.of(
                atMost("Bytes allocated per event: the most of any workload", 0.01, mostBytes(false)),
                atMost("Bytes allocated per event with a journal, its helper threads included", 0.01, mostBytes(true)),
                atMost("Collections in 60 s: the most of three runs", 0, most(Full.ENDURANCE, Endurance.COLLECTIONS)),
                atMost(
                        "Growing to 10 M keys: longest stall on the CPU, ms",
                        1,
                        figures.median(Full.GROWTH, inline, Growth.GROWING + Growth.LONGEST_ON_CPU)),
                atMost(
                        "Growing to 10 M keys: longest stall by the wall clock, ms",
                        1,
                        figures.median(Full.GROWTH, inline, Growth.GROWING + Growth.LONGEST)),
                atMost(
                        "Checkpointing 10 M keys: longest stall on the CPU, ms",
                        1,
                        figures.median(Full.GROWTH, journaled, Growth.CHECKPOINT + Growth.LONGEST_ON_CPU)),
                atMost(
                        "Checkpointing 10 M keys: longest stall by the wall clock, ms",
                        1,
                        figures.median(Full.GROWTH, journaled, Growth.CHECKPOINT + Growth.LONGEST)),
                atMost(
                        "Firing 10 M keys: time over the hand-written loop's",
                        2,
                        figures.ratio(Full.GROWTH, inline, Floors.LOOP, Growth.FIRING)),
                atMost("Bytes for each of 10 M keys", 64, figures.median(Full.GROWTH, inline, Growth.BYTES_PER_KEY)),
                atMost(
                        "Ten times the events: time per event, the most of three runs",
                        1.3,
                        most(Full.ENDURANCE, Endurance.COST_GROWTH)),
                atMost(
                        "Ten times the events: state, the most of three runs",
                        1.05,
                        most(Full.ENDURANCE, Endurance.STATE_GROWTH)),
                atMost(
                        "Ten times the overlap: time per event",
                        1.3,
                        Figures.ratio(
                                figures.byRound("sliding-20", java, ThroughputRounds.NS),
                                figures.byRound("sliding-2", java, ThroughputRounds.NS))));
    }

    private List<Target> command() {
        return List.of(
                atMost(
                        "The command's first result, s: the slowest input",
                        1,
                        most(CommandRounds.LAUNCH, CommandRounds.FIRST_RESULT)),
                atLeast(
                        "The command's CSV throughput over DuckDB's",
                        0.8,
                        figures.ratio(
                                CommandRounds.CSV, CommandRounds.MILLRACE, CommandRounds.DUCKDB, CommandRounds.RATE)));
    }

    /** How many times faster an entry is than the rival that it leads by least. */
    private double lead(String workload, String name, Predicate<String> isRival) {
        return figures.subjects(workload).stream()
                .filter(isRival)
                .mapToDouble(rival -> figures.ratio(workload, rival, name, ThroughputRounds.NS))
                .min()
                .orElse(Double.NaN);
    }

    private double most(String topic, String metric) {
        return figures.subjects(topic).stream()
                .mapToDouble(subject -> figures.median(topic, subject, metric))
                .max()
                .orElse(Double.NaN);
    }

    static boolean isOwn(String name) {
        return name.startsWith(MillraceRoster.PREFIX);
    }

    static boolean isPeer(String name) {
        return !isOwn(name) && !Floors.NAMES.contains(name);
    }

    private static boolean isJournaled(String name) {
        return name.endsWith("journaled");
    }

    private static Target atMost(String what, double bound, double figure) {
        return new Target(what, true, bound, figure);
    }

    private static Target atLeast(String what, double bound, double figure) {
        return new Target(what, false, bound, figure);
    }
}
