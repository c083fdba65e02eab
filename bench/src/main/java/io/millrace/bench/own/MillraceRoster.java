package io.millrace.bench.own;

import io.millrace.bench.contest.Contender;
import io.millrace.bench.contest.Entry;
import io.millrace.bench.contest.Roster;
import io.millrace.bench.contest.Track;
import io.millrace.bench.workload.Amounts;
import io.millrace.bench.workload.Fraud;
import io.millrace.bench.workload.Nexmark;
import io.millrace.bench.workload.Sliding;
import io.millrace.bench.workload.W1Strings;
import io.millrace.bench.workload.W2;
import io.millrace.bench.workload.Workload;
import io.millrace.bench.workload.Workloads;
import io.millrace.engine.Pipeline;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Millrace's entries: every workload inline in both languages, and some in other ways. */
public final class MillraceRoster implements Roster {
    public static final String PREFIX = "Millrace ";

    public static String name(Language language, RunMode way) {
        return PREFIX + language + " " + way;
    }

    @Override
    public List<Entry> entries() {
        List<Entry> entries = new ArrayList<>();
        for (String workload : Workloads.NAMES) {
            List<RunMode> more = switch (workload) {
                case "w1" ->
                    List.of(
                            RunMode.INLINE_LOCKING,
                            RunMode.INLINE_WARMED,
                            RunMode.STAGED,
                            RunMode.STAGED_BATCHES,
                            RunMode.INLINE_JOURNALED);
                case "w2" -> List.of(RunMode.STAGED, RunMode.STAGED_JOURNALED);
                case "fraud" -> List.of(RunMode.INLINE_JOURNALED);
                default -> List.of();
            };
            Stream.of(Language.values()).forEach(language -> entries.add(entry(workload, language, RunMode.INLINE)));
            more.forEach(way -> entries.add(entry(workload, Language.JAVA, way)));
        }
        return entries;
    }

    private static Entry entry(String workload, Language language, RunMode way) {
        return new Entry(
                workload,
                name(language, way),
                way.isStaged() ? Entry.Threads.CROSSING : Entry.Threads.ONE,
                workload.equals("w2") ? Entry.Use.BOTH : Entry.Use.THROUGHPUT,
                List.of(),
                track -> start(language, way, track));
    }

    private static Contender start(Language language, RunMode way, Track track) {
        Workload workload = track.workload();
        if (workload instanceof W1Strings) {
            return new NamedLaps(language, way, track);
        } else if (workload instanceof W2) {
            return new W2Laps(language, way, track);
        } else if (workload instanceof Fraud) {
            return new FraudLaps(language, way, track);

        } else if (workload instanceof Nexmark) {
            return NexmarkJobs.start(language, way, track);
        }
        Pipeline pipeline = workload instanceof Sliding sliding
                ? AmountPipelines.sliding(language, sliding.overlap, track.results())
                : AmountPipelines.w1(language, track.results());
        if (way == RunMode.INLINE_WARMED) {
            pipeline.warmUp(way.options(track.folder()), standIn -> AmountLaps.sendTwo(standIn, (Amounts) workload));
        }
        return way == RunMode.STAGED_BATCHES
                ? new AmountBatches(pipeline, way, track)
                : new AmountLaps(pipeline, way, track);
    }
}
