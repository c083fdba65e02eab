package io.millrace.cli.internal.bench;

import java.util.function.LongSupplier;

/** Plays a tape to a target, flat out or at a fixed rate. Each call returns once its rows have been dealt with. One thread owns it. */
final class LoadGenerator {
    /** Flat out, the clock is read once for so many rows. */
    private static final int BURST_ROWS = 256;

    /** A rate counts as kept if its rows take no more than this much longer than they should. */
    private static final double GRACE = 1.1;

    private final RecordedRows tape;
    private final BenchTarget target;
    private final Stopwatch stopwatch;
    private final LongSupplier clockNs;
    private long sent;

    /** A number of rows, and the time that they took. */
    record Sent(long rows, long elapsedNs) {
        double rowsPerSecond() {
            return rows * 1e9 / Math.max(1, elapsedNs);
        }
    }

    LoadGenerator(RecordedRows tape, BenchTarget target, Stopwatch stopwatch, LongSupplier clockNs) {
        this.tape = tape;
        this.target = target;
        this.stopwatch = stopwatch;
        this.clockNs = clockNs;
    }

    Sent flatOut(long durationNs, long maxRows) {
        long before = sent;
        long startNs = clockNs.getAsLong();
        do {
            send((int) Math.min(BURST_ROWS, maxRows - (sent - before)));
        } while (sent - before < maxRows && clockNs.getAsLong() - startNs < durationNs);
        drain();
        return new Sent(sent - before, clockNs.getAsLong() - startNs);
    }

    /** A row that is overdue goes at once, and its wait counts. So a stall shows in every row that it held up. */
    BenchReport.Paced paced(long rowsPerSecond, long durationNs, long maxRows) {
        long timedRows = Math.max(1, Math.min(maxRows - 1, (long) (rowsPerSecond * (durationNs / 1e9))));
        Stopwatch.Schedule schedule = stopwatch.start(rowsPerSecond);
        long limitNs = (long) (GRACE * (schedule.dueNs(timedRows) - schedule.startNs()));
        long index = 0;
        long nowNs = schedule.startNs();
        while (index <= timedRows && (index < 2 || nowNs - schedule.startNs() <= limitNs)) {
            nowNs = sendAt(schedule.dueNs(index++));
        }
        drain();
        long elapsedNs = clockNs.getAsLong() - schedule.startNs();
        stopwatch.stop();
        return new BenchReport.Paced(
                new Sent(index - 1, elapsedNs).rowsPerSecond(),
                index > timedRows && elapsedNs <= limitNs,
                schedule.latencyNs());
    }

    private long sendAt(long dueNs) {
        long nowNs = clockNs.getAsLong();
        while (nowNs - dueNs < 0) {
            nowNs = clockNs.getAsLong();
        }
        send(1);
        return nowNs;
    }

    private void send(int rows) {
        for (int i = 0; i < rows; i++) {
            target.send(tape);
        }
        sent += rows;
    }

    @SuppressWarnings("ThreadPriorityCheck") // The thread that is waited for may need this core.
    private void drain() {
        while (stopwatch.rowsSeen() < sent) {
            target.check();
            Thread.yield();
        }
    }
}
