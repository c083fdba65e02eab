package io.millrace.bench.report;

import io.millrace.bench.contest.Entry;
import io.millrace.bench.contest.Roster;
import io.millrace.bench.disorder.DisorderCase;
import io.millrace.bench.everyday.Case;
import io.millrace.bench.everyday.Comparison;
import io.millrace.bench.everyday.Kind;
import io.millrace.bench.floor.Floors;
import io.millrace.bench.measure.CommitCost;
import io.millrace.bench.measure.DurabilityCost;
import io.millrace.bench.measure.Endurance;
import io.millrace.bench.measure.FirstEvents;
import io.millrace.bench.measure.FraudBesideFloor;
import io.millrace.bench.measure.Growth;
import io.millrace.bench.measure.MaskingCost;
import io.millrace.bench.measure.Measurement;
import io.millrace.bench.measure.PartitionGain;
import io.millrace.bench.measure.ReplayRate;
import io.millrace.bench.measure.RuleScaling;
import io.millrace.bench.measure.ServiceTime;
import io.millrace.bench.own.Language;
import io.millrace.bench.own.MillraceRoster;
import io.millrace.bench.own.RunMode;
import io.millrace.bench.workload.Checksum;
import io.millrace.bench.workload.Workloads;
import io.millrace.engine.Durability;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.zip.DataFormatException;
import org.openjdk.jmh.runner.RunnerException;

/** Every measurement of the report, in parts that can also run alone. */
record Full(Figures figures, Jvms jvms, References references, int rounds) {
    static final String FRAUD = "The fraud rule's service time";
    static final String RULES = "Twenty rules beside one";
    static final String FRAUD_BESIDE_FLOOR = "The fraud rule, journaled, beside plain Java";
    static final String GROWTH = "Ten million keys";
    static final String ENDURANCE = "60 seconds flat out";
    static final String FIRST_EVENTS = "The first 1,000 fraud checks";

    private static final ThroughputRounds.Timing OWN = new ThroughputRounds.Timing(2000, 1500);
    private static final ThroughputRounds.Timing PEER = new ThroughputRounds.Timing(5000, 2000);

    /** Its state is full after three laps. */
    private static final ThroughputRounds.Timing FRAUD_TIMING = new ThroughputRounds.Timing(3, 3000, 2000);

    private static final int TURNS_PER_ROUND = 3;
    private static final String ENDURANCE_SECONDS = "60";

    /** The kinds that have a target in the report. The others are in the page of everyday pipelines alone. */
    static final List<Case> EVERYDAY_CASES = Case.ALL.stream()
            .filter(each -> each.isHeadline()
                    && EnumSet.range(Kind.SLIDING, Kind.INTERVAL).contains(each.kind()))
            .toList();

    private static final int EVERYDAY_SECONDS = 3;

    private interface Part {
        void run(int round) throws Exception;
    }

    void run() throws Exception {
        command();
        for (int round = 1; round <= rounds; round++) {
            for (Part part : partsOfEachRound().values()) {
                part.run(round);
            }
        }
        latency();
        endurance();
    }

    /** Gives what runs one part once. It throws {@link IllegalArgumentException}, with a message for the user, where there is no such part. */
    Callable<Figures> part(String name) {
        Map<String, Part> parts = partsOfEachRound();
        parts.put("latency", round -> latency());
        parts.put("endurance", round -> endurance());
        parts.put("command", round -> command());
        Part part = parts.get(name);
        if (part == null) {
            throw new IllegalArgumentException("no part is named " + name + ": the parts are " + parts.keySet());
        }
        return () -> {
            part.run(1);
            return figures;
        };
    }

    private Map<String, Part> partsOfEachRound() {
        Map<String, Part> parts = new LinkedHashMap<>();
        parts.put("everyday", this::everyday);
        parts.put(
                "disorder", round -> new DisorderRounds(figures, jvms).measure(List.of(DisorderCase.values()), round));
        Workloads.NAMES.forEach(workload -> parts.put(workload, round -> throughput(workload, round)));
        parts.put("w1-floor", this::w1BesideFloors);
        parts.put(
                "fraud-floor",
                round -> measure(
                        FRAUD_BESIDE_FLOOR,
                        Language.JAVA.toString(),
                        round,
                        FraudBesideFloor.class,
                        Language.JAVA.name()));
        parts.put("rules", this::rules);
        parts.put("commit", this::commit);
        parts.put("service-time", this::serviceTime);
        parts.put("growth", this::growth);
        parts.put("first-checks", this::firstChecks);
        parts.put(
                "replay",
                round -> measure(
                        "Replay",
                        "w1",
                        round,
                        ReplayRate.class,
                        references.of("w1").checksum()));
        parts.put(
                "partitions",
                round -> measure("Two partitions against one", "Pricing options, staged", round, PartitionGain.class));
        parts.put("durability", this::durability);
        parts.put("masking", this::masking);
        return parts;
    }

    private void command() throws IOException, InterruptedException {
        new CommandRounds(figures, jvms)
                .run(Path.of(Objects.requireNonNullElse(System.getenv("MILLRACE_DATA"), "data")));
    }

    private void everyday(int round) throws IOException, InterruptedException {
        for (Case each : EVERYDAY_CASES) {
            new EverydayRounds(figures, jvms).measure(each, Comparison.Start.USUAL, round, EVERYDAY_SECONDS);
        }
    }

    /** A workload's entries run one after another, in an order that turns from round to round. */
    private void throughput(String workload, int round) throws RunnerException {
        ThroughputRounds jmh = new ThroughputRounds(figures, jvms, references);
        List<Entry> entries = entries(workload, Entry.Use.LATENCY);
        // These take the longest and decide no target, so a single round does without them.
        entries.removeIf(entry -> rounds == 1 && workload.equals("w1-10m") && Jvms.isPeer(entry));
        Collections.rotate(entries, (round - 1) * entries.size() / rounds);
        for (Entry entry : entries) {
            jmh.alone(entry, round, Jvms.isPeer(entry) ? PEER : workload.equals("fraud") ? FRAUD_TIMING : OWN);
        }
    }

    private void w1BesideFloors(int round) throws RunnerException {
        ThroughputRounds jmh = new ThroughputRounds(figures, jvms, references);
        for (Language language : Language.values()) {
            jmh.besideFloor(Roster.find("w1", MillraceRoster.name(language, RunMode.INLINE)), round, OWN, false);
            jmh.besideGuarded(Roster.find("w1", MillraceRoster.name(language, RunMode.INLINE)), round, OWN);
        }
        jmh.besideFloor(
                Roster.find("w1", MillraceRoster.name(Language.JAVA, RunMode.INLINE_LOCKING)), round, OWN, false);
    }

    private void latency() throws IOException, DataFormatException {
        List<Entry> entries = entries("w2", Entry.Use.THROUGHPUT);
        try (LatencyRounds latency = new LatencyRounds(figures, jvms, entries)) {
            for (Entry entry : entries) {
                latency.warmUp(entry, Jvms.isPeer(entry) ? 30 : 15);
            }
            for (int rate : LatencyRounds.RATES) {
                latency.measure(rate, TURNS_PER_ROUND * (rounds + 1));
            }
        }
    }

    private void rules(int round) throws IOException, InterruptedException {
        for (Language language : Language.values()) {
            for (int perCard : List.of(2, 20, 200)) {
                measure(
                        RULES,
                        language + ", " + perCard + " payments a card and day",
                        round,
                        RuleScaling.class,
                        language.name(),
                        perCard,
                        false);
            }
        }
        measure(
                RULES,
                Language.SQL + ", 2 payments a card and day, journaled",
                round,
                RuleScaling.class,
                Language.SQL.name(),
                2,
                true);
    }

    private void commit(int round) throws IOException, InterruptedException {
        for (int perCard : List.of(2, 20)) {
            measure("COMMIT WHEN, journaled", perCard + " payments a card and day", round, CommitCost.class, perCard);
        }
    }

    private void serviceTime(int round) throws IOException, InterruptedException {
        Checksum fraud = references.of("fraud").checksum();
        String java = Language.JAVA.name();
        for (RunMode way : List.of(RunMode.INLINE_LOCKING, RunMode.INLINE_JOURNALED)) {
            measure(FRAUD, way.toString(), round, ServiceTime.class, fraud, java, way.name(), 1, false);
        }
        for (int threads : List.of(1, 8)) {
            String subject =
                    "inline, journaled, across checkpoints, " + (threads == 1 ? "one thread" : "eight threads");
            measure(
                    FRAUD,
                    subject,
                    round,
                    ServiceTime.class,
                    fraud,
                    java,
                    RunMode.INLINE_JOURNALED.name(),
                    threads,
                    true);
        }
    }

    private void growth(int round) throws IOException, InterruptedException {
        measure(GROWTH, RunMode.INLINE.toString(), round, Growth.class, RunMode.INLINE.name());
        measure(GROWTH, Floors.LOOP, round, Growth.class, Growth.BY_HAND);
        measure(GROWTH, RunMode.INLINE_JOURNALED.toString(), round, Growth.class, RunMode.INLINE_JOURNALED.name());
    }

    private void firstChecks(int round) throws IOException, InterruptedException {
        for (RunMode way : List.of(RunMode.INLINE, RunMode.INLINE_JOURNALED)) {
            for (boolean warm : List.of(false, true)) {
                String subject = "SQL " + way + (warm ? ", after warmUp" : ", cold");
                measure(FIRST_EVENTS, subject, round, FirstEvents.class, Language.SQL.name(), way.name(), warm);
            }
        }
    }

    private void durability(int round) throws IOException, InterruptedException {
        for (Durability level : Durability.values()) {
            measure("W2 by level of durability", level.name(), round, DurabilityCost.class, level.name());
        }
    }

    private void masking(int round) throws IOException, InterruptedException {
        for (RunMode way : List.of(RunMode.INLINE, RunMode.INLINE_JOURNALED)) {
            measure(
                    "The fraud rule with a masked card",
                    "SQL " + way,
                    round,
                    MaskingCost.class,
                    Language.SQL.name(),
                    way.name());
        }
    }

    private void endurance() throws IOException, InterruptedException {
        endure("w1", RunMode.INLINE);
        endure("w2", RunMode.STAGED);
        endure("fraud", RunMode.INLINE_JOURNALED);
    }

    private void endure(String workload, RunMode way) throws IOException, InterruptedException {
        measure(
                ENDURANCE,
                workload + " " + way,
                1,
                Endurance.class,
                references.of(workload).checksum(),
                workload,
                MillraceRoster.name(Language.JAVA, way),
                ENDURANCE_SECONDS);
    }

    private void measure(String topic, String subject, int round, Class<?> main, Object... arguments)
            throws IOException, InterruptedException {
        System.err.println("round " + round + ", " + topic + ", " + subject);
        for (Measurement said :
                jvms.run(main, Arrays.stream(arguments).map(Object::toString).toList())) {
            figures.add(topic, subject, said.metric(), round, said.value());
        }
    }

    private static List<Entry> entries(String workload, Entry.Use leftOut) {
        return Roster.all().stream()
                .filter(entry -> entry.workload().equals(workload) && entry.use() != leftOut)
                .collect(Collectors.toCollection(ArrayList::new));
    }
}
