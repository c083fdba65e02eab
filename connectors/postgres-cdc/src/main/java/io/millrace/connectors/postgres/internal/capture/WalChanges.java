package io.millrace.connectors.postgres.internal.capture;

import io.millrace.connectors.postgres.internal.decode.RelationMessage;
import io.millrace.connectors.postgres.internal.decode.TextTuple;
import io.millrace.connectors.postgres.internal.decode.TupleRows;
import io.millrace.connectors.postgres.internal.table.CaptureChecks;
import io.millrace.connectors.postgres.internal.table.CapturedFields;
import io.millrace.connectors.postgres.internal.table.TableLayout;
import io.millrace.engine.Changes;
import io.millrace.row.RowWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Makes rows of pgoutput's messages, as they come, so a transaction may be of any size. It marks its progress between transactions. One thread owns it. */
final class WalChanges {

    /** Why {@link #next} returned. */
    enum Outcome {
        ROW,
        /** Nothing came for now. */
        NONE,
        /** It has got to the LSN that it was to stop at. */
        END,
        /** The next change has other columns than the layout. */
        ALTERED,
        /** The server's history is not the journal's. */
        DIVERGED
    }

    /**
     * What to read.
     *
     * @param endLsn where the WAL ends now
     * @param digest for the marks. With {@link WalMark#OUTDATED}, changes may have an earlier layout's columns.
     */
    record Stretch(
            ReplicationSlot slot, String publication, long confirmedLsn, long endLsn, boolean stopsAtEnd, int digest) {}

    private static final long MARK_PERIOD_NS = 1_000_000_000L;

    /** While only other tables change, a mark is made for this much WAL, or else after this time. */
    private static final long QUIET_BYTES = 1 << 20;

    private static final long QUIET_PERIOD_NS = 10_000_000_000L;
    private static final long SILENCE_PERIOD_NS = 100_000_000;

    /** The longest that a transaction's rows wait for later ones to be passed on with. */
    private static final long BATCH_NS = 1_000_000;

    /** The pause between polls, once nothing has come for a while. */
    private static final long IDLE_PAUSE_NS = 4_000_000;

    private static final int BUSY_POLLS = 100;

    final WalLink link;

    private final CapturedFields fields;
    private final Changes changes;
    private final TableLayout layout;
    private final CaptureProgress progress;
    private final Stretch stretch;
    private final WalRepeats repeats;
    private final int tableId;
    private final TextTuple old = new TextTuple();
    private final TextTuple tuple = new TextTuple();

    private @Nullable RelationMessage relation;
    private @Nullable TupleRows rows;
    private boolean isInTransaction;
    private boolean hasChange;
    private int transactionHash;
    private long reachedLsn;
    private long commitLsn;
    private long markedNs = System.nanoTime();
    private long passedOnNs = markedNs;
    private long silentNs = markedNs;
    private long emptyPolls;

    WalChanges(Connection session, CapturedFields fields, TableLayout layout, CaptureProgress progress, Stretch stretch)
            throws SQLException {
        WalRepeats own = new WalRepeats(progress, stretch.confirmedLsn);
        this.fields = fields;
        this.changes = Changes.of(fields.schema()).orElseThrow();
        this.layout = layout;
        this.progress = progress;
        this.stretch = stretch;
        this.repeats = own;
        this.tableId = (int) layout.table().id();
        this.commitLsn = progress.mark().commitLsn();
        // To confirm sooner would destroy the evidence of another history.
        this.link = new WalLink(
                session,
                stretch.slot,
                stretch.publication,
                stretch.confirmedLsn,
                () -> own.isDone() ? progress.safeLsn() : 0);
        reach(stretch.confirmedLsn);
    }

    /** Whether it has given all that the server had as it began. */
    boolean hasCaughtUp() {
        return reachedLsn >= stretch.endLsn && repeats.isDone();
    }

    boolean stopsAtEnd() {
        return stretch.stopsAtEnd;
    }

    /** Marks the place that it has stopped at. */
    void markEnd(int digest) {
        progress.markAt(stretch.endLsn, commitLsn, digest);
    }

    /** Takes one message. */
    Outcome next(RowWriter row) throws SQLException, IOException {
        if (repeats.hasDiverged()) {
            return Outcome.DIVERGED;
        }
        if (stretch.stopsAtEnd && hasCaughtUp()) {
            return Outcome.END;
        }
        ByteBuffer message = link.poll();
        if (message == null) {
            onSilence();
            return Outcome.NONE;
        }
        emptyPolls = 0;
        byte kind = message.get();
        switch (kind) {
            case 'B' -> onBegin(message.getLong(), message.getLong());
            case 'C' -> onCommit(message.getLong(message.position() + 1 + Long.BYTES));
            case 'R' -> onRelation(message);
            case 'I', 'U', 'D' -> {
                return message.getInt() == tableId && isNew() ? change(kind, message, row) : Outcome.NONE;
            }
            case 'T' -> {
                if (truncatesTable(message) && isNew()) {
                    progress.onRecord(transactionHash);
                    changes.truncate(row);
                    return Outcome.ROW;
                }
            }
            default -> {} // Types and origins say nothing that the text of a value doesn't.
        }
        return Outcome.NONE;
    }

    private void onBegin(long commitStartLsn, long commitTimeUs) {
        reach(commitStartLsn);
        isInTransaction = true;
        hasChange = false;
        transactionHash = WalMark.hashOf(commitStartLsn, commitTimeUs);
    }

    private void onCommit(long endLsn) {
        isInTransaction = false;
        commitLsn = hasChange ? Math.max(commitLsn, endLsn) : commitLsn;
        reach(endLsn);
        long nowNs = System.nanoTime();
        markIfDue(nowNs);
        if (nowNs - passedOnNs >= BATCH_NS) {
            passedOnNs = nowNs;
            progress.reports.waiting();
        }
    }

    private void onRelation(ByteBuffer message) {
        if (message.getInt() == tableId) {
            relation = RelationMessage.read(message);
            rows = null;
        }
    }

    private void onSilence() {
        progress.reports.waiting();
        if (!isInTransaction) {
            reach(link.sentLsn());
            long nowNs = System.nanoTime();
            markIfDue(nowNs);
            if (hasCaughtUp() && nowNs - silentNs >= SILENCE_PERIOD_NS) {
                silentNs = nowNs;
                progress.reports.caughtUp(CaptureProgress.PARTITION, progress.nextOffset());
            }
        }
        if (++emptyPolls > BUSY_POLLS) {
            LockSupport.parkNanos(IDLE_PAUSE_NS);
        }
    }

    private void reach(long lsn) {
        reachedLsn = Math.max(reachedLsn, stretch.stopsAtEnd ? Math.min(lsn, stretch.endLsn) : lsn);
        repeats.onReached(reachedLsn, stretch.endLsn);
    }

    private void markIfDue(long nowNs) {
        if (nowNs - markedNs >= MARK_PERIOD_NS && repeats.isDone()) {
            long bytes = reachedLsn - progress.mark().lsn();
            if (bytes > 0
                    && (progress.changesSinceMark() > 0
                            || bytes >= QUIET_BYTES
                            || nowNs - markedNs >= QUIET_PERIOD_NS)) {
                markedNs = nowNs;
                progress.markAt(reachedLsn, commitLsn, stretch.digest);
            }
        }
    }

    private boolean isNew() {
        hasChange = true;
        return !repeats.has(transactionHash);
    }

    private boolean truncatesTable(ByteBuffer message) {
        int tables = message.getInt();
        message.get(); // Its options.
        boolean isAmong = false;
        for (int i = 0; i < tables; i++) {
            isAmong |= message.getInt() == tableId;
        }
        return isAmong;
    }

    private Outcome change(byte kind, ByteBuffer message, RowWriter row) throws IOException {
        TupleRows own = rows == null ? rowsOfRelation() : rows;
        if (own == null) {
            return Outcome.ALTERED;
        }
        rows = own;
        progress.onRecord(transactionHash);
        boolean hasOld = message.get() != 'N';
        if (hasOld) {
            old.readMessage(message);
        }
        if (kind == 'D') {
            own.delete(row, old);
            return Outcome.ROW;
        }
        tuple.readMessage(hasOld ? message.position(message.position() + 1) : message);
        if (kind == 'I') {
            own.insert(row, tuple);
        } else {
            own.update(row, hasOld ? old : tuple, tuple);
        }
        return Outcome.ROW;
    }

    private @Nullable TupleRows rowsOfRelation() throws IOException {
        RelationMessage columns = Objects.requireNonNull(relation);
        if (stretch.digest != WalMark.OUTDATED) {
            return columns.fits(layout) ? new TupleRows(changes, layout, columns.names()) : null;
        }
        Optional<String> lost = columns.lostColumn(layout);
        if (lost.isPresent()) {
            throw CaptureChecks.refusal(
                    fields.address(),
                    "some of its changes are from before its column '" + lost.get()
                            + "' got that name or type: go on with a query that does without the column, or start over with a new journal");
        }
        return new TupleRows(changes, columns.readablePart(layout), columns.names());
    }
}
