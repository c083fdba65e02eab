package io.millrace.bench.report;

import io.millrace.bench.contest.Entry;
import io.millrace.bench.floor.Floors;
import io.millrace.bench.measure.Throughput;
import java.util.Objects;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Measures entries under JMH, each in a new JVM. A figure's topic is its workload, and its subject the entry's name. */
record ThroughputRounds(Figures figures, Jvms jvms, References references) {
    static final String NS = "ns per event";
    static final String BYTES = "bytes per event";
    static final String VS_FLOOR = "times the loop, in one JVM";
    static final String VS_GUARDED = "times hand-written with the same guarantees";

    /** An iteration is at least one lap. Two are measured, and bytes are counted in the first, since JMH stops the job in the last. */
    record Timing(int warmUpIterations, long warmUpMs, long measuredMs) {
        /** JMH loads its classes in the first. */
        Timing(long warmUpMs, long measuredMs) {
            this(2, warmUpMs, measuredMs);
        }
    }

    void alone(Entry entry, int round, Timing timing) throws RunnerException {
        RunResult result = run("alone", entry, Floors.LOOP, timing);
        note(entry, NS, round, result.getPrimaryResult().getScore());
        note(entry, BYTES, round, bytes(result));
    }

    /** With {@code alsoAlone}, the entry's share of the run stands for one of its own. */
    void besideFloor(Entry entry, int round, Timing timing, boolean alsoAlone) throws RunnerException {
        RunResult result = run("besideFloor", entry, Floors.LOOP, timing);
        double ratio = score(result, "entryNs") / score(result, "floorNs");
        if (alsoAlone) {
            note(entry, NS, round, result.getPrimaryResult().getScore() * ratio / (1 + ratio));
            note(entry, BYTES, round, bytes(result));
        }
        note(entry, VS_FLOOR, round, ratio);
    }

    void besideGuarded(Entry entry, int round, Timing timing) throws RunnerException {
        RunResult result = run("besideFloor", entry, Floors.GUARDED, timing);
        note(entry, VS_GUARDED, round, score(result, "entryNs") / score(result, "floorNs"));
    }

    private void note(Entry entry, String metric, int round, double value) {
        figures.add(entry.workload(), entry.name(), metric, round, value);
        System.err.println("round " + round + ", " + entry.workload() + ", " + entry.name() + ": "
                + Markdown.number(value) + " " + metric);
    }

    private RunResult run(String benchmark, Entry entry, String floor, Timing timing) throws RunnerException {
        References.Reference reference = references.of(entry.workload());
        System.setProperty("java.class.path", jvms.classPathOf(entry)); // JMH gives it to the JVM that it starts.
        return new Runner(new OptionsBuilder()
                        .include(Throughput.class.getName() + "." + benchmark + "$")
                        .param("workload", entry.workload())
                        .param("entry", entry.name())
                        .param("floorEntry", floor)
                        .param("checksum", reference.checksum().toString())
                        .operationsPerInvocation(reference.eventsPerStride())
                        .forks(1)
                        .jvmArgs(Jvms.flags(Jvms.HEAP_MB, entry.jvmFlags()).toArray(String[]::new))
                        .warmupIterations(timing.warmUpIterations)
                        .warmupTime(TimeValue.milliseconds(timing.warmUpMs / timing.warmUpIterations))
                        .measurementIterations(2)
                        .measurementTime(TimeValue.milliseconds(timing.measuredMs / 2))
                        .addProfiler(GCProfiler.class)
                        .shouldFailOnError(true)
                        .verbosity(VerboseMode.SILENT)
                        .build())
                .runSingle();
    }

    private static double bytes(RunResult result) {
        IterationResult first =
                result.getAggregatedResult().getIterationResults().iterator().next();
        return Objects.requireNonNull(first.getSecondaryResults().get("gc.alloc.rate.norm"))
                .getScore();
    }

    private static double score(RunResult result, String name) {
        return Objects.requireNonNull(result.getSecondaryResults().get(name)).getScore();
    }
}
