package io.millrace.bench.guarded;

import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.function.Consumer;

/** Gives a step one input's rows in order of time. A row behind the watermark is late, and one whose time is not yet trusted waits. */
final class OrderedInput {
    private final Watermark watermark = new Watermark();
    private final PriorityQueue<Waiting> waiting =
            new PriorityQueue<>(Comparator.comparingLong(Waiting::timeNs).thenComparingLong(Waiting::sequence));
    private final Step step;
    private final Consumer<Trade> released;
    private long firstWaitingNs = Long.MAX_VALUE;

    private record Waiting(long timeNs, long sequence, Trade row) {}

    /** {@code released} takes the rows that have waited. */
    OrderedInput(Step step, Consumer<Trade> released) {
        this.step = step;
        this.released = released;
    }

    /** Counts the step's row, and says whether the step is to take it now. */
    boolean admits() {
        Trade row = step.row;
        step.sequence++;
        if (row.isGoodAndTimed() && row.timeNs < firstWaitingNs && watermark.follow(row.timeNs)) {
            return true;
        }
        takeUnusual(row);
        return false;
    }

    /** No row that the step has yet to get is earlier. */
    long watermarkNs() {
        return Math.min(watermark.trustedNs, firstWaitingNs);
    }

    void end() {
        releaseUpTo(Long.MAX_VALUE);
    }

    private void takeUnusual(Trade row) {
        if (!row.isGoodAndTimed()) {
            step.badRows++;
            return;
        }
        if (row.timeNs < watermark.trustedNs) {
            step.lateRows++;
        } else {
            waiting.add(new Waiting(row.timeNs, step.sequence, row.copy()));
        }
        watermark.weigh(row.timeNs);
        releaseUpTo(watermark.trustedNs);
    }

    private void releaseUpTo(long timeNs) {
        while (!waiting.isEmpty() && waiting.element().timeNs <= timeNs) {
            firstWaitingNs = waiting.element().timeNs;
            released.accept(waiting.remove().row);
        }
        firstWaitingNs = waiting.isEmpty() ? Long.MAX_VALUE : waiting.element().timeNs;
    }
}
