package io.millrace.engine.internal.tap;

import io.millrace.operators.internal.Operator;
import io.millrace.row.internal.FlatRow;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Passes the rows that the old version's filters passed. It reads their verdicts and never calls their code, which belongs to another thread and may be
 * for another schema. Where the two versions' rows turn out not to line up it passes no more, and the digests tell. The stage's thread owns it.
 */
final class VerdictGate implements RowTap.Detour {
    /** An entry is in the journal a moment before the old version has played it. No verdict comes for a row that only the new one has. */
    private static final long PATIENCE_NS = 5_000_000_000L;

    private static final int SPINS = 200;
    private static final long PARK_NS = 10_000;

    /** Its own verdicts, by which a recovery does the same. */
    final VerdictLog taken = new VerdictLog();

    private final long[] rowsRead;
    private final BooleanSupplier isComplete;
    private final LongSupplier sequence;
    private final @Nullable FilterTap bypassed;
    private VerdictLog @Nullable [] earlier;
    private boolean isLost;
    private boolean hasOverruled;

    VerdictGate(
            List<VerdictLog> earlier, BooleanSupplier isComplete, LongSupplier sequence, @Nullable FilterTap bypassed) {
        this.earlier = earlier.toArray(VerdictLog[]::new);
        this.rowsRead = new long[earlier.size()];
        this.isComplete = isComplete;
        this.sequence = sequence;
        this.bypassed = bypassed;
    }

    @Override
    public void onRow(FlatRow row, long timeNs, Operator next) {
        VerdictLog[] logs = earlier;
        boolean passes = true;
        if (logs != null) {
            for (int i = 0; passes && i < logs.length; i++) {
                isLost = isLost || !awaitVerdict(logs[i], rowsRead[i]);
                passes = !isLost && logs[i].get(rowsRead[i]++);
            }
            taken.add(passes, sequence.getAsLong());
            hasOverruled |= passes && bypassed != null && !bypassed.passes();
        }
        if (passes) {
            next.onRow(row, timeNs);
        }
    }

    boolean isLost() {
        return isLost;
    }

    boolean hasOverruled() {
        return hasOverruled;
    }

    /** From now on every row passes. */
    void open() {
        earlier = null;
        taken.clear();
    }

    private boolean awaitVerdict(VerdictLog log, long row) {
        if (row < log.size()) {
            return true;
        }
        long startNs = System.nanoTime();
        for (int tries = 0; ; tries++) {
            boolean isOver = log.lastSequence() > sequence.getAsLong()
                    || isComplete.getAsBoolean()
                    || System.nanoTime() - startNs > PATIENCE_NS
                    || Thread.currentThread().isInterrupted();
            if (isOver || row < log.size()) {
                return row < log.size();
            }
            if (tries < SPINS) {
                Thread.onSpinWait();
            } else {
                LockSupport.parkNanos(PARK_NS);
            }
        }
    }
}
