package io.millrace.bench.report;

import io.millrace.bench.contest.Entry;
import io.millrace.bench.contest.Roster;
import io.millrace.bench.everyday.Case;
import io.millrace.bench.everyday.Comparison;
import io.millrace.bench.floor.Floors;
import io.millrace.bench.own.Language;
import io.millrace.bench.own.MillraceRoster;
import io.millrace.bench.own.RunMode;
import java.io.PrintStream;
import java.util.List;
import java.util.stream.Stream;

/** Millrace against plain Java and the floors, in about two minutes. The last line is JSON. */
final class Quick {
    private static final ThroughputRounds.Timing TIMING = new ThroughputRounds.Timing(1200, 1300);
    private static final int LATENCY_ROUNDS = 5;
    private static final int EVERYDAY_SECONDS = 2;

    private Quick() {}

    static void run(Jvms jvms, PrintStream out) throws Exception {
        Figures everyday = new Figures();
        for (Case each : Case.ALL) {
            // A day of payments takes long to fill the state, so look-backs run in one language.
            if (each.isHeadline() && !each.equals(Case.named("lookbacks/java"))) {
                new EverydayRounds(everyday, jvms).measure(each, Comparison.Start.USUAL, 1, EVERYDAY_SECONDS);
            }
        }
        Figures figures = new Figures();
        ThroughputRounds throughput = new ThroughputRounds(figures, jvms, new References());
        for (Language language : Language.values()) {
            throughput.besideFloor(Roster.find("w1", MillraceRoster.name(language, RunMode.INLINE)), 1, TIMING, true);
            throughput.besideGuarded(Roster.find("w1", MillraceRoster.name(language, RunMode.INLINE)), 1, TIMING);
        }
        throughput.besideFloor(Roster.find("w1", Floors.GUARDED), 1, TIMING, true);
        throughput.alone(Roster.find("w1", MillraceRoster.name(Language.JAVA, RunMode.STAGED_BATCHES)), 1, TIMING);
        throughput.besideFloor(Roster.find("w2", MillraceRoster.name(Language.JAVA, RunMode.INLINE)), 1, TIMING, true);
        List<Entry> entries = Stream.of(Floors.RING, Targets.STAGED, Floors.RING_AND_APPEND, Targets.STAGED_JOURNALED)
                .map(name -> Roster.find("w2", name))
                .toList();
        try (LatencyRounds latency = new LatencyRounds(figures, jvms, entries)) {
            for (Entry entry : entries) {
                latency.warmUp(entry, 6);
            }
            for (int rate : LatencyRounds.RATES) {
                latency.measure(rate, LATENCY_ROUNDS);
            }
        }
        out.println(EverydayRounds.table(everyday, Comparison.Start.USUAL));
        out.println(Report.tables(figures));
        out.println(summary(figures, everyday));
    }

    /** Where there are several, each figure is the worst of its kind. The latencies are at W2's own rate. */
    static String summary(Figures figures, Figures everyday) {
        Targets targets = new Targets(figures);
        int rate = LatencyRounds.RATES.get(0);
        return "{\"w1_vs_floor\":"
                + Markdown.number(Math.max(targets.w1VsFloor(Language.JAVA), targets.w1VsFloor(Language.SQL)))
                + ",\"staged_p50_vs_ring\":" + Markdown.number(targets.stagedVsRing(rate))
                + ",\"journaled_p50_vs_floor\":" + Markdown.number(targets.journaledVsFloor(rate))
                + ",\"bytes_per_event\":"
                + Markdown.number(Math.max(targets.mostBytes(false), EverydayRounds.mostBytes(everyday)))
                + ",\"everyday_vs_target\":" + Markdown.number(EverydayRounds.worstVsTarget(everyday)) + "}";
    }
}
