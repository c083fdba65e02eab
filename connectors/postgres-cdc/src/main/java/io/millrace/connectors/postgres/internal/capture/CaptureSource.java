package io.millrace.connectors.postgres.internal.capture;

import io.millrace.connectors.jdbc.internal.JdbcDatabase;
import io.millrace.connectors.postgres.internal.table.CaptureAddress;
import io.millrace.connectors.postgres.internal.table.CaptureChecks;
import io.millrace.connectors.postgres.internal.table.CapturedFields;
import io.millrace.connectors.postgres.internal.table.CatalogSql;
import io.millrace.connectors.postgres.internal.table.PostgresTable;
import io.millrace.connectors.postgres.internal.table.TableLayout;
import io.millrace.engine.PartitionedSource;
import io.millrace.engine.RestartRequiredException;
import io.millrace.engine.Source;
import io.millrace.engine.SourceOrigin;
import io.millrace.engine.UnavailableException;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** A table's snapshot and then its changes. It decides how each {@link CaptureSession} goes on, and what is left on the server in the end. */
public final class CaptureSource implements PartitionedSource {

    private static final long NO_SLOT = -1;

    /** The SQLSTATE of a slot or a publication that is not there, or was not yet at the time of a change. */
    private static final String UNDEFINED = "42704";

    private final JdbcDatabase database;
    private final CapturedFields fields;
    private final CaptureAddress address;

    /** Held while things are made on the server, so that a close finds them all. */
    private final ReentrantLock connecting = new ReentrantLock();

    private volatile @Nullable CaptureProgress progress;
    private volatile @Nullable CaptureSession session;
    private volatile long retainedBytes = NO_SLOT;
    private volatile long endOffset = -1;
    private volatile boolean isClosed;

    /** The slot of which the server may have something. */
    private @Nullable ReplicationSlot used;

    private boolean isFirstStart;
    private boolean isAltered;

    /** Why the stream can't go on from the position, where only reading it has shown that. */
    private @Nullable String knownGap;

    private CaptureSource(JdbcDatabase database, CapturedFields fields) {
        this.database = database;
        this.fields = fields;
        this.address = fields.address();
    }

    /** Makes every check, and nothing on the server. A preview is checked as a job would be, and then only copies the table. */
    public static CaptureSource of(
            CaptureAddress address, JdbcDatabase database, CapturedFields.Wanted wanted, boolean isPreview)
            throws IOException {
        try (Connection connection = CatalogSql.connect(database, Map.of())) {
            PostgresTable table = CaptureChecks.tableOf(connection, address);
            CaptureChecks.requireRights(connection, address, table);
            CapturedFields fields =
                    CapturedFields.of(address.stoppingAtEnd(isPreview || address.stopsAtEnd()), table, wanted);
            CaptureChecks.requirePublication(connection, address, fields.in(table));
            return new CaptureSource(database, fields);
        } catch (SQLException e) {
            throw database.failure("look at the table " + address.table(), e);
        }
    }

    @Override
    public Schema schema() {
        return fields.schema();
    }

    /** Not the server's, since a restored or moved database has the same table. */
    @Override
    public String identity() {
        return CaptureAddress.SCHEME + ":" + fields.first().name();
    }

    @Override
    public Optional<SourceOrigin> origin() {
        return Optional.of(new SourceOrigin(address.identity(), "", true));
    }

    @Override
    public boolean keepsTableCurrent() {
        return !address.stopsAtEnd();
    }

    /** A snapshot that was cut off is taken again. */
    @Override
    public boolean mayRepeatRecords() {
        return true;
    }

    /** The running capture gives NULL for what it can't in a field that it doesn't read, and only a new snapshot makes that good. */
    @Override
    public void checkStandIn(Source running) {
        if (running instanceof CaptureSource kept) {
            List<String> obstacles = fields.readBeyond(kept.fields).stream()
                    .map(name ->
                            "the column '" + name + "' of " + fields.first().name() + " has not been read so far")
                    .toList();
            if (!obstacles.isEmpty()) {
                throw new RestartRequiredException(obstacles);
            }
        }
    }

    /** It says when it waits. */
    @Override
    public boolean hasRecordAtHand() {
        return true;
    }

    @Override
    public Map<Integer, Long> begin(Map<Integer, Long> journaled, Reports reports) {
        CaptureProgress begun = new CaptureProgress(journaled, reports);
        isFirstStart = begun.mark().lsn() == 0;
        progress = begun;
        return Map.of(CaptureProgress.PARTITION, begun.nextOffset());
    }

    @Override
    public boolean next(RowWriter row) throws IOException {
        while (endOffset < 0) {
            try {
                CaptureSession open = session;
                CaptureSession.Outcome outcome = (open == null ? connect() : open).next(row);
                if (outcome == CaptureSession.Outcome.ROW) {
                    return true;
                }
                onEndOfSession(outcome);
            } catch (SQLException e) {
                onFailure(e);
            }
        }
        return false;
    }

    @Override
    public long position() {
        return PartitionedSource.positionOf(
                CaptureProgress.PARTITION, progress().nextOffset() - 1);
    }

    @Override
    public String describe(long position) {
        return "a change of " + fields.first().name() + " in " + database;
    }

    @Override
    public void commit(String reader, Map<Integer, Long> nextOffsets) {
        CaptureProgress begun = progress;
        if (begun != null) {
            begun.onCommit(nextOffsets.getOrDefault(CaptureProgress.PARTITION, 1L));
        }
    }

    @Override
    public OptionalLong retainedBytes() {
        long bytes = retainedBytes;
        return bytes == NO_SLOT ? OptionalLong.empty() : OptionalLong.of(bytes);
    }

    @Override
    public void close() throws IOException {
        isClosed = true;
        CaptureSession open = session;
        if (open != null) {
            open.close();
        }
        connecting.lock();
        try {
            ReplicationSlot slot = used;
            used = null;
            if (slot != null && !isNeededLater(slot)) {
                drop(slot);
            }
        } finally {
            connecting.unlock();
        }
    }

    private void onEndOfSession(CaptureSession.Outcome outcome) {
        disconnect();
        progress().reports.waiting();
        isAltered |= outcome == CaptureSession.Outcome.ALTERED;
        if (outcome == CaptureSession.Outcome.DIVERGED) {
            knownGap = "the server's changes are not those that were read, as after a restore from a backup";
        } else if (outcome == CaptureSession.Outcome.END) {
            endOffset = progress().nextOffset();
            progress().reports.ended(CaptureProgress.PARTITION, endOffset);
        }
    }

    /** The slot of a session that was cut off is in use until the server notices. */
    private void onFailure(SQLException failure) throws IOException {
        disconnect();
        if (isClosed) {
            throw closed();
        }
        if (UNDEFINED.equals(failure.getSQLState()) && progress().mark().lsn() != 0) {
            knownGap = "its slot or its publication was missing for a time";
            return;
        }
        IOException worded = database.failure("capture " + address.table(), failure);
        throw ReplicationSlot.isInUse(failure)
                ? new UnavailableException(String.valueOf(worded.getMessage()), worded.getCause())
                : worded;
    }

    private CaptureSession connect() throws SQLException, IOException {
        ReplicationSlot slot = progress()
                .reports
                .reader()
                .map(reader -> ReplicationSlot.of(address, reader))
                .orElseGet(ReplicationSlot::temporary);
        CaptureSession opened = new CaptureSession(database, fields, progress(), slot, this::onRetained);
        session = opened;
        connecting.lock();
        try {
            if (isClosed) {
                throw closed();
            }
            try (Connection connection = CatalogSql.connect(database, Map.of())) {
                start(opened, connection);
            }
            isAltered = false;
            knownGap = null;
            return opened;
        } finally {
            connecting.unlock();
        }
    }

    private void start(CaptureSession opened, Connection connection) throws SQLException, IOException {
        ReplicationSlot slot = opened.slot;
        TableLayout layout = CaptureWatch.inspect(connection, fields, slot);
        ReplicationSlot.State state = slot.state(connection).orElse(null);
        WalMark mark = progress().mark();
        if (state != null) {
            used = slot;
            retainedBytes = state.retainedBytes();
        }
        if (mark.lsn() != 0) {
            long endLsn = CatalogSql.query(
                            connection, "SELECT pg_current_wal_flush_lsn() - '0/0'", row -> row.getLong(1))
                    .get(0);
            String gap = knownGap == null
                    ? gapIn(slot, state, endLsn, CaptureWatch.isPublished(connection, address, layout, slot))
                    : knownGap;
            if (gap != null || state == null) {
                onGap(String.valueOf(gap));
            } else if (!isAltered && mark.digest() == WalMark.digestOf(layout)) {
                opened.resume(layout, state.confirmedLsn(), endLsn);
                return;
            } else {
                warnOfSnapshot("it has been altered, or other columns are read");
                if (address.isLog()) {
                    opened.refresh(layout, state.confirmedLsn());
                    return;
                }
            }
        }
        if (address.stopsAtEnd() && slot.isTemporary()) {
            opened.copyOnly(layout);
            return;
        }
        (used == null ? slot : used).drop(connection);
        ReplicationSlot.dropAbandoned(connection);
        used = address.stopsAtEnd() ? null : slot;
        retainedBytes = address.stopsAtEnd() ? NO_SLOT : 0;
        if (address.stopsAtEnd()) {
            opened.copyOnly(layout);
        } else {
            opened.startOver(layout);
        }
    }

    /** Why the slot can't give all that followed the position; null if it can. */
    private @Nullable String gapIn(
            ReplicationSlot slot, ReplicationSlot.@Nullable State state, long endLsn, boolean isPublished) {
        long lsn = progress().mark().lsn();
        String subject = "the replication slot " + slot.name();
        if (slot.isTemporary()) {
            return "its session has ended, and a job with no journal has a slot for one session only";
        } else if (state == null) {
            return subject + " is gone";
        } else if (state.isLost()) {
            return subject + " has lost its WAL, as past the server's max_slot_wal_keep_size";
        } else if (state.confirmedLsn() > lsn) {
            return subject + " is ahead of the journal, which is an older copy";
        } else if (endLsn < lsn) {
            return "the server is behind the journal, as after a restore from a backup";
        }
        return isPublished ? null : "the publication " + slot.name() + " no longer has all its changes";
    }

    private void onGap(String gap) throws IOException {
        if (address.isLog()) {
            throw CaptureChecks.refusal(
                    address,
                    gap
                            + ", so its log could lack changes: start over with a new journal, which begins with the rows that it has now");
        }
        warnOfSnapshot(gap);
    }

    private void warnOfSnapshot(String reason) {
        CaptureWatch.LOG.log(
                System.Logger.Level.WARNING,
                "reading all of " + fields.first().name() + " again, and passing on what differs, since " + reason);
    }

    private void onRetained(long bytes) {
        if (!isClosed && retainedBytes != NO_SLOT) {
            retainedBytes = bytes;
        }
    }

    /**
     * A slot serves only a journal that has a whole snapshot and an input that has not ended. Where a job fails before it has processed its first
     * snapshot, a table can read that again. A log's journal may go on from it.
     */
    private boolean isNeededLater(ReplicationSlot slot) {
        CaptureProgress begun = progress();
        return !slot.isTemporary()
                && begun.mark().lsn() != 0
                && !begun.isSafe(endOffset)
                && (!isFirstStart || address.isLog() || begun.safeLsn() != 0);
    }

    private void drop(ReplicationSlot slot) throws IOException {
        try (Connection connection = CatalogSql.connect(database, Map.of())) {
            slot.drop(connection);
            retainedBytes = NO_SLOT;
        } catch (SQLException e) {
            throw database.failure(
                    "drop " + (slot.isTemporary() ? "" : "the replication slot and ") + "the publication "
                            + slot.name(),
                    e);
        }
    }

    private InterruptedIOException closed() {
        return new InterruptedIOException("the capture of " + address.table() + " has been closed");
    }

    private void disconnect() {
        CaptureSession open = session;
        session = null;
        if (open != null) {
            open.close();
        }
    }

    private CaptureProgress progress() {
        return Objects.requireNonNull(progress);
    }
}
