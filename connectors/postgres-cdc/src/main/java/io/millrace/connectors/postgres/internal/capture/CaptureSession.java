package io.millrace.connectors.postgres.internal.capture;

import io.millrace.connectors.jdbc.internal.JdbcDatabase;
import io.millrace.connectors.postgres.internal.decode.TextDecoding;
import io.millrace.connectors.postgres.internal.table.CaptureAddress;
import io.millrace.connectors.postgres.internal.table.CapturedFields;
import io.millrace.connectors.postgres.internal.table.CatalogSql;
import io.millrace.connectors.postgres.internal.table.TableLayout;
import io.millrace.engine.Changes;
import io.millrace.row.RowWriter;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/**
 * One attempt to read a table, from where its capture stands until a connection is lost or the table changes. The source's thread owns it, and
 * any may close it.
 *
 * <p>With a position that the slot still serves, it streams. With none, it makes the slot anew, copies the table as of the slot's start, and then
 * streams. A log that needs a new snapshot keeps its slot: it streams up to the point of a temporary one, and copies the table as of that.
 */
final class CaptureSession implements CaptureWatch.Listener {

    /** Why {@link #next} returned. */
    enum Outcome {
        ROW,
        END,
        /** Another session has to go on. */
        AGAIN,
        /** The same, with a new snapshot. */
        ALTERED,
        /** The same, with no position to go on from. */
        DIVERGED
    }

    /** A read may wait for as long as a transaction lasts. {@link CaptureWatch} ends one that is in vain. */
    private static final Map<String, String> REPLICATION = Map.of(
            "replication",
            "database",
            "assumeMinServerVersion",
            "10",
            "preferQueryMode",
            "simple",
            "socketTimeout",
            "0");

    private static final String NO_TIMEOUTS =
            "; SET statement_timeout = 0; SET lock_timeout = 0; SET idle_in_transaction_session_timeout = 0; SET row_security = off";

    final ReplicationSlot slot;

    private final JdbcDatabase database;
    private final CapturedFields fields;
    private final CaptureAddress address;
    private final CaptureProgress progress;
    private final LongConsumer retained;

    private final List<Connection> connections = new ArrayList<>();
    private @Nullable CaptureWatch watch;
    private volatile @Nullable WalChanges stream;
    private volatile @Nullable Connection creating;
    private volatile @Nullable SQLException cutOff;
    private boolean isClosed;

    private @Nullable TableCopy copy;

    /** What follows the stream's end, and then the copy's. */
    private Step afterStream = () -> Outcome.END;

    private Step afterCopy = () -> Outcome.END;
    private boolean isLoaded;

    /** Gives null to go on reading. */
    private interface Step {
        @Nullable
        Outcome run() throws SQLException;
    }

    CaptureSession(
            JdbcDatabase database,
            CapturedFields fields,
            CaptureProgress progress,
            ReplicationSlot slot,
            LongConsumer retained) {
        this.database = database;
        this.fields = fields;
        this.address = fields.address();
        this.progress = progress;
        this.slot = slot;
        this.retained = retained;
    }

    /** Reads the table once, with no slot. */
    void copyOnly(TableLayout layout) throws SQLException {
        copy = copyOf(connect(Map.of()), layout);
        progress.startOver();
    }

    /** The slot and its publication are not there. */
    void startOver(TableLayout layout) throws SQLException {
        Connection session = connect(REPLICATION);
        progress.startOver();
        if (address.publication() == null) {
            slot.publish(session, layout.table());
        }
        long lsn = create(slot, session, watch(layout));
        copy = copyOf(session, layout);
        afterCopy = () -> {
            CatalogSql.execute(session, "COMMIT");
            progress.markAt(lsn, lsn, WalMark.digestOf(layout));
            stream = streamOf(
                    session,
                    layout,
                    new WalChanges.Stretch(slot, publication(), lsn, lsn, false, WalMark.digestOf(layout)));
            return null;
        };
    }

    void resume(TableLayout layout, long confirmedLsn, long endLsn) throws SQLException {
        watch(layout);
        stream = streamOf(
                connect(REPLICATION),
                layout,
                new WalChanges.Stretch(
                        slot, publication(), confirmedLsn, endLsn, address.stopsAtEnd(), WalMark.digestOf(layout)));
    }

    /** Gives every change up to a new snapshot, and then that. */
    void refresh(TableLayout layout, long confirmedLsn) throws SQLException {
        Connection snapshot = connect(REPLICATION);
        long lsn = create(ReplicationSlot.temporary(), snapshot, watch(layout));
        WalMark mark = progress.mark();
        if (mark.digest() == WalMark.IN_SNAPSHOT) {
            progress.markAt(mark.lsn(), mark.commitLsn(), WalMark.OUTDATED);
        }
        Connection session = connect(REPLICATION);
        WalChanges changes = streamOf(
                session,
                layout,
                new WalChanges.Stretch(slot, publication(), confirmedLsn, lsn, true, WalMark.OUTDATED));
        stream = changes;
        afterStream = () -> {
            changes.link.close();
            CatalogSql.close(session);
            changes.markEnd(WalMark.IN_SNAPSHOT);
            stream = null;
            copy = copyOf(snapshot, layout);
            return null;
        };
        afterCopy = () -> {
            changes.markEnd(WalMark.digestOf(layout));
            return Outcome.AGAIN;
        };
    }

    Outcome next(RowWriter row) throws SQLException, IOException {
        try {
            Outcome outcome = null;
            while (outcome == null) {
                if (Thread.currentThread().isInterrupted()) {
                    throw new InterruptedIOException("the capture of " + address.table() + " was interrupted");
                }
                outcome = copy == null ? nextChange(Objects.requireNonNull(stream), row) : nextCopied(copy, row);
            }
            return outcome;
        } catch (SQLException e) {
            throw Objects.requireNonNullElse(cutOff, e);
        }
    }

    @Override
    public void onRetained(long bytes) {
        retained.accept(bytes);
    }

    @Override
    public synchronized void onServerGone(SQLException cause) {
        cutOff = cause;
        for (Connection connection : connections) {
            try {
                connection.abort(Runnable::run);
            } catch (SQLException e) {
                cause.addSuppressed(e);
            }
        }
    }

    /** A session that waits for open transactions would not notice that its client is gone, so it is cancelled. */
    void close() {
        WalChanges changes = stream;
        if (changes != null) {
            changes.link.close();
        }
        Connection waiting = creating;
        try {
            if (waiting != null) {
                waiting.unwrap(PGConnection.class).cancelQuery();
            }
        } catch (SQLException e) {
            CaptureWatch.LOG.log(
                    System.Logger.Level.DEBUG, "a session had ended before it was cancelled: " + e.getSQLState());
        }
        synchronized (this) {
            isClosed = true;
            connections.forEach(CatalogSql::close);
            if (watch != null) {
                watch.close();
            }
        }
    }

    private @Nullable Outcome nextCopied(TableCopy rows, RowWriter row) throws SQLException {
        if (rows.next(row)) {
            return Outcome.ROW;
        }
        copy = null;
        return afterCopy.run();
    }

    private @Nullable Outcome nextChange(WalChanges changes, RowWriter row) throws SQLException, IOException {
        if (!isLoaded && changes.hasCaughtUp() && !changes.stopsAtEnd()) {
            isLoaded = true;
            progress.reports.loaded();
        }
        if (Objects.requireNonNull(watch).seesChange()) {
            return Outcome.AGAIN;
        }
        return switch (changes.next(row)) {
            case ROW -> Outcome.ROW;
            case NONE -> null;
            case END -> afterStream.run();
            case ALTERED -> Outcome.ALTERED;
            case DIVERGED -> Outcome.DIVERGED;
        };
    }

    private long create(ReplicationSlot created, Connection session, CaptureWatch watching) throws SQLException {
        creating = session;
        watching.awaitsSlot(true);
        try {
            return created.create(session);
        } finally {
            creating = null;
            watching.awaitsSlot(false);
        }
    }

    private TableCopy copyOf(Connection session, TableLayout layout) {
        return new TableCopy(session, Changes.of(fields.schema()).orElseThrow(), layout, progress);
    }

    private WalChanges streamOf(Connection session, TableLayout layout, WalChanges.Stretch stretch)
            throws SQLException {
        return new WalChanges(session, fields, layout, progress, stretch);
    }

    private String publication() {
        return Objects.requireNonNullElse(address.publication(), slot.name());
    }

    private synchronized CaptureWatch watch(TableLayout layout) throws SQLException {
        requireOpen();
        CaptureWatch started = new CaptureWatch(database, fields, layout, slot, this);
        watch = started;
        return started;
    }

    private Connection connect(Map<String, String> fixedSettings) throws SQLException {
        Connection connection = CatalogSql.connect(database, fixedSettings);
        synchronized (this) {
            connections.add(connection);
            requireOpen();
        }
        CatalogSql.execute(connection, TextDecoding.SESSION + NO_TIMEOUTS);
        return connection;
    }

    private synchronized void requireOpen() throws SQLException {
        if (isClosed) {
            throw new SQLException("the source has been closed");
        }
    }
}
