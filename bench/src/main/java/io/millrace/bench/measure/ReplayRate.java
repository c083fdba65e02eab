package io.millrace.bench.measure;

import io.millrace.bench.contest.Contender;
import io.millrace.bench.contest.Pace;
import io.millrace.bench.contest.Results;
import io.millrace.bench.contest.Roster;
import io.millrace.bench.contest.Track;
import io.millrace.bench.own.AmountPipelines;
import io.millrace.bench.own.Language;
import io.millrace.bench.own.MillraceRoster;
import io.millrace.bench.own.RunMode;
import io.millrace.bench.workload.Amounts;
import io.millrace.bench.workload.Checksum;
import io.millrace.bench.workload.Workload;
import io.millrace.bench.workload.Workloads;
import io.millrace.engine.Replay;

/** Journals some windows of W1, and times their replay from opening the folder to the last row. */
public final class ReplayRate {
    private static final int LAPS = 6;

    private ReplayRate() {}

    /** The argument is the {@link Checksum}. */
    public static void main(String[] args) throws Exception {
        Workload events = Workloads.named("w1");
        Results replayed = new Results();
        try (TempFolder scratch = TempFolder.create()) {
            Contender writer = Roster.find("w1", MillraceRoster.name(Language.JAVA, RunMode.INLINE_JOURNALED))
                    .starter()
                    .start(new Track(events, new Results(), Pace.FLAT_OUT, scratch.folder()));
            writer.run(LAPS);
            writer.finish();
            long startNs = System.nanoTime();
            Replay.of(scratch.folder())
                    .run(
                            (sink, row, delivery) -> replayed.add(Amounts.windowDigest(
                                    row.get(row.schema().longField("key")),
                                    row.get(row.schema().longField("n")),
                                    row.get(row.schema().longField("total")))),
                            AmountPipelines.w1(Language.JAVA, new Results()));
            Measurement.report(
                    "million events a second", 1e3 * LAPS * events.eventsPerLap() / (System.nanoTime() - startNs));
        }
        Checksum.parse(args[0]).check("the replay", LAPS, replayed.checksum());
    }
}
