package io.millrace.bench.measure;

import com.sun.management.ThreadMXBean;
import io.millrace.bench.contest.Contender;
import io.millrace.bench.everyday.Case;
import io.millrace.bench.everyday.Comparison;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** Measures one everyday case: a lap in plain Java, one in Millrace and one by hand, in turn, so that all feel the machine's moods alike. */
public final class AlternatingLaps {
    public static final String OWN_NS = "Millrace, ns";
    public static final String PLAIN_NS = "Plain Java, ns";
    public static final String RATIO = "Times plain Java";
    public static final String HAND_NS = "Hand-written, ns";
    public static final String HAND_RATIO = "Times hand-written";
    public static final String OWN_BYTES = "Millrace, bytes";
    public static final String PLAIN_BYTES = "Plain Java, bytes";

    private static final int ROWS_PER_LAP = 600_000;
    private static final int FEWEST_TURNS = 3;
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private final Side own;
    private final Side plain;
    private final Optional<Side> hand;

    private AlternatingLaps(Comparison duel, int fewestTurns, long forNs) throws Exception {
        own = new Side(duel.own());
        plain = new Side(duel.plain());
        hand = duel.hand().map(Side::new);
        // The hand-written laps come on top of the time, so that they take no turns from the other two.
        long spentNs = 0;
        for (int turn = 0; turn < fewestTurns || spentNs < forNs; turn++) {
            spentNs += plain.lap();
            spentNs += own.lap();
            if (hand.isPresent()) {
                hand.get().lap();
            }
        }
    }

    /** The arguments are a case's name, the seconds to run, whether the job locks, and whether it is warmed up. */
    public static void main(String[] args) throws Exception {
        long totalNs = TimeUnit.SECONDS.toNanos(Long.parseLong(args[1]));
        Case of = Case.named(args[0]);
        Comparison duel = new Comparison(
                of, new Comparison.Start(Boolean.parseBoolean(args[2]), Boolean.parseBoolean(args[3])), ROWS_PER_LAP);
        // All sides start with their rows where a long-lived program would have them, and the JIT gets the first two
        // fifths.
        System.gc();
        new AlternatingLaps(duel, Math.max(FEWEST_TURNS, of.kind().lapsToFill()), totalNs * 2 / 5);
        AlternatingLaps measured = new AlternatingLaps(duel, FEWEST_TURNS, totalNs * 3 / 5);
        duel.finish();
        measured.report();
    }

    private void report() {
        Measurement.report(OWN_NS, Percentiles.median(own.nsPerRow));
        Measurement.report(PLAIN_NS, Percentiles.median(plain.nsPerRow));
        Measurement.report(RATIO, timesThatOf(plain));
        hand.ifPresent(side -> {
            Measurement.report(HAND_NS, Percentiles.median(side.nsPerRow));
            Measurement.report(HAND_RATIO, timesThatOf(side));
        });
        Measurement.report(OWN_BYTES, own.bytesPerRow());
        Measurement.report(PLAIN_BYTES, plain.bytesPerRow());
    }

    private double timesThatOf(Side other) {
        return Percentiles.median(IntStream.range(0, own.nsPerRow.size())
                .mapToObj(turn -> own.nsPerRow.get(turn) / other.nsPerRow.get(turn))
                .toList());
    }

    private static final class Side {
        private final Contender contender;
        private final List<Double> nsPerRow = new ArrayList<>();
        private long bytes;

        Side(Contender contender) {
            this.contender = contender;
        }

        /** Returns the nanoseconds that it took. */
        long lap() throws Exception {
            long bytesBefore = THREADS.getCurrentThreadAllocatedBytes();
            long startNs = System.nanoTime();
            contender.run(1);
            long tookNs = System.nanoTime() - startNs;
            bytes += THREADS.getCurrentThreadAllocatedBytes() - bytesBefore;
            nsPerRow.add((double) tookNs / ROWS_PER_LAP);
            return tookNs;
        }

        double bytesPerRow() {
            return (double) bytes / ROWS_PER_LAP / nsPerRow.size();
        }
    }
}
