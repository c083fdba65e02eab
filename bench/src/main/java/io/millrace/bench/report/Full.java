package io.millrace.bench.report;

import io.millrace.bench.contest.Entry;
import io.millrace.bench.contest.Roster;
import io.millrace.bench.floor.Floors;
import io.millrace.bench.measure.Endurance;
import io.millrace.bench.measure.FirstEvents;
import io.millrace.bench.measure.Growth;
import io.millrace.bench.measure.Measurement;
import io.millrace.bench.measure.ReplayRate;
import io.millrace.bench.measure.ServiceTime;
import io.millrace.bench.own.Language;
import io.millrace.bench.own.MillraceRoster;
import io.millrace.bench.own.RunMode;
import io.millrace.bench.workload.Checksum;
import io.millrace.bench.workload.Workloads;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.zip.DataFormatException;
import org.openjdk.jmh.runner.RunnerException;

/** Every workload, with the peers. */
record Full(Figures figures, Jvms jvms, References references, int rounds) {
    static final String FRAUD = "The fraud rule's service time";
    static final String GROWTH = "Ten million keys";
    static final String ENDURANCE = "60 seconds flat out";
    static final String FIRST_EVENTS = "The first 1,000 fraud checks";

    private static final ThroughputRounds.Timing OWN = new ThroughputRounds.Timing(2000, 1500);
    private static final ThroughputRounds.Timing PEER = new ThroughputRounds.Timing(5000, 2000);

    /** Its state is full after three laps. */
    private static final ThroughputRounds.Timing FRAUD_TIMING = new ThroughputRounds.Timing(3, 3000, 2000);

    private static final int TURNS_PER_ROUND = 3;
    private static final String ENDURANCE_SECONDS = "60";

    void run() throws Exception {
        for (int round = 1; round <= rounds; round++) {
            throughput(round);
            singles(round);
        }
        latency();
        endure("w1", RunMode.INLINE);
        endure("w2", RunMode.STAGED);
        endure("fraud", RunMode.INLINE_JOURNALED);
    }

    /** A workload's entries run one after another, in an order that turns from round to round. */
    private void throughput(int round) throws RunnerException {
        ThroughputRounds jmh = new ThroughputRounds(figures, jvms, references);
        for (String workload : Workloads.NAMES) {
            List<Entry> entries = entries(workload, Entry.Use.LATENCY);
            Collections.rotate(entries, (round - 1) * entries.size() / rounds);
            for (Entry entry : entries) {
                jmh.alone(entry, round, Jvms.isPeer(entry) ? PEER : workload.equals("fraud") ? FRAUD_TIMING : OWN);
            }
        }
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

    private void singles(int round) throws IOException, InterruptedException {
        Checksum fraud = references.of("fraud").checksum();
        for (RunMode way : List.of(RunMode.INLINE, RunMode.INLINE_JOURNALED)) {
            RunMode shared = way == RunMode.INLINE ? RunMode.INLINE_LOCKING : way;
            measure(
                    FRAUD,
                    shared.toString(),
                    round,
                    ServiceTime.class,
                    fraud,
                    Language.JAVA.name(),
                    shared.name(),
                    1,
                    false);
            measure(GROWTH, way.toString(), round, Growth.class, way.name());
            for (boolean warm : List.of(false, true)) {
                measure(
                        FIRST_EVENTS,
                        "SQL " + way + (warm ? ", after warmUp" : ", cold"),
                        round,
                        FirstEvents.class,
                        Language.SQL.name(),
                        way.name(),
                        warm);
            }
        }
        for (int threads : List.of(1, 8)) {
            measure(
                    FRAUD,
                    "inline, journaled, across checkpoints, " + (threads == 1 ? "one thread" : "eight threads"),
                    round,
                    ServiceTime.class,
                    fraud,
                    Language.JAVA.name(),
                    RunMode.INLINE_JOURNALED.name(),
                    threads,
                    true);
        }
        measure(GROWTH, Floors.LOOP, round, Growth.class, Growth.BY_HAND);
        measure("Replay", "w1", round, ReplayRate.class, references.of("w1").checksum());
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
