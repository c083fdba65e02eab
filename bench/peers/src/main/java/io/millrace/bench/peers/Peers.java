package io.millrace.bench.peers;

import static io.millrace.bench.contest.Entry.Threads.CROSSING;
import static io.millrace.bench.contest.Entry.Threads.ONE;
import static io.millrace.bench.contest.Entry.Use.BOTH;
import static io.millrace.bench.contest.Entry.Use.LATENCY;
import static io.millrace.bench.contest.Entry.Use.THROUGHPUT;

import io.millrace.bench.contest.Entry;
import io.millrace.bench.contest.Roster;
import io.millrace.bench.pattern.PatternEvents;
import io.millrace.bench.peers.esper.EsperPatterns;
import io.millrace.bench.peers.esper.EsperTotals;
import io.millrace.bench.peers.flink.FlinkNexmarkSql;
import io.millrace.bench.peers.flink.FlinkPatterns;
import io.millrace.bench.peers.flink.FlinkTotals;
import io.millrace.bench.peers.flink.NexmarkStreams;
import io.millrace.bench.peers.fluxtion.FluxtionTotals;
import io.millrace.bench.peers.jet.JetTotals;
import io.millrace.bench.workload.Nexmark;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The entries of the other engines. */
public final class Peers implements Roster {
    /** Kryo, which Flink sets up for generic types, reflects on these packages. */
    private static final List<String> FLINK_FLAGS =
            List.of("--add-opens=java.base/java.lang=ALL-UNNAMED", "--add-opens=java.base/java.util=ALL-UNNAMED");

    /** Hazelcast asks for these "to get the best performance results". */
    private static final List<String> JET_FLAGS = List.of(
            "--add-modules=java.se",
            "--add-exports=java.base/jdk.internal.ref=ALL-UNNAMED",
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
            "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
            "--add-opens=java.management/sun.management=ALL-UNNAMED",
            "--add-opens=jdk.management/com.sun.management.internal=ALL-UNNAMED");

    @Override
    public List<Entry> entries() {
        List<Entry> entries = new ArrayList<>();
        for (String workload : List.of("w1", "w1-strings", "w1-10m", "w2")) {
            Entry.Use use = workload.equals("w2") ? BOTH : THROUGHPUT;
            entries.add(new Entry(workload, "Fluxtion", ONE, use, List.of(), FluxtionTotals::new));
            entries.add(new Entry(workload, "Esper", ONE, use, List.of(), EsperTotals::new));
            entries.add(new Entry(workload, "Jet", ONE, use, JET_FLAGS, track -> JetTotals.start(track, 1)));
            entries.add(new Entry(workload, "Flink chained", ONE, use, FLINK_FLAGS, FlinkTotals::chained));
            entries.add(new Entry(workload, "Flink keyBy", CROSSING, THROUGHPUT, FLINK_FLAGS, FlinkTotals::keyBy));
        }
        entries.add(
                new Entry("w1", "Jet 2 threads", CROSSING, THROUGHPUT, JET_FLAGS, track -> JetTotals.start(track, 2)));
        entries.add(new Entry("w2", "Flink keyBy unbuffered", CROSSING, LATENCY, FLINK_FLAGS, FlinkTotals::unbuffered));
        for (Nexmark.Question question : Nexmark.Question.values()) {
            String workload = question.name().toLowerCase(Locale.ROOT);
            // The planner puts an exchange before every keyed operator, even at parallelism 1.
            Entry.Threads sqlThreads = switch (question) {
                case Q0, Q1, Q2 -> ONE;
                case Q5, Q7, Q8, Q11 -> CROSSING;
            };
            entries.add(new Entry(workload, "Flink SQL", sqlThreads, THROUGHPUT, FLINK_FLAGS, FlinkNexmarkSql::start));
            entries.add(new Entry(workload, "Flink DataStream", ONE, THROUGHPUT, FLINK_FLAGS, NexmarkStreams::start));
        }
        for (String workload : PatternEvents.NAMES) {
            entries.add(new Entry(workload, "Esper", ONE, THROUGHPUT, List.of(), EsperPatterns::new));
            entries.add(new Entry(workload, "Flink CEP", ONE, THROUGHPUT, FLINK_FLAGS, FlinkPatterns::start));
        }
        return entries;
    }
}
