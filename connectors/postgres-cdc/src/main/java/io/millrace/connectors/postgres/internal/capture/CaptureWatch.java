package io.millrace.connectors.postgres.internal.capture;

import io.millrace.connectors.jdbc.internal.JdbcDatabase;
import io.millrace.connectors.postgres.internal.table.CaptureAddress;
import io.millrace.connectors.postgres.internal.table.CaptureChecks;
import io.millrace.connectors.postgres.internal.table.CapturedFields;
import io.millrace.connectors.postgres.internal.table.CatalogSql;
import io.millrace.connectors.postgres.internal.table.PostgresTable;
import io.millrace.connectors.postgres.internal.table.TableLayout;
import io.millrace.engine.tooling.HelperThreads;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A thread with an ordinary connection, which sees what the WAL does not tell: how much of that a slot holds, that the table has been altered or
 * dropped, and that the server is stopping or gone. Any thread may use it.
 */
final class CaptureWatch {

    static final System.Logger LOG = System.getLogger("io.millrace.connectors.postgres");

    private static final long PERIOD_MS = 1000;
    private static final long GIB = 1L << 30;
    private static final int PATIENT_ROUNDS = 10;

    /** The SQLSTATEs of a server that can't be reached or is shutting down. */
    private static final Pattern GONE = Pattern.compile("08...|57P0[123]");

    private final JdbcDatabase database;
    private final CapturedFields fields;
    private final TableLayout layout;
    private final ReplicationSlot slot;
    private final Listener listener;
    private final CountDownLatch closed = new CountDownLatch(1);
    private volatile boolean seesChange;
    private volatile boolean awaitsSlot;
    private @Nullable Connection connection;
    private long warningBytes = GIB;
    private int roundsAwaited;

    /** It is called on the watch's thread. */
    interface Listener {

        void onRetained(long bytes);

        /** A server that shuts down waits for a session that is not reading, and a read from one that has vanished never ends. */
        void onServerGone(SQLException cause);
    }

    CaptureWatch(
            JdbcDatabase database, CapturedFields fields, TableLayout layout, ReplicationSlot slot, Listener listener) {
        this.database = database;
        this.fields = fields;
        this.layout = layout;
        this.slot = slot;
        this.listener = listener;
        HelperThreads.create("millrace-table-watch", this::run).start();
    }

    /**
     * The table as it is now. If it has lost its key, our publication goes at once, since that makes the application's updates fail.
     *
     * @throws IOException if the capture can't go on
     */
    static TableLayout inspect(Connection connection, CapturedFields fields, ReplicationSlot slot)
            throws SQLException, IOException {
        CaptureAddress address = fields.address();
        PostgresTable table = PostgresTable.find(connection, address.table())
                .orElseThrow(() -> CaptureChecks.refusal(
                        address, "it has been dropped or renamed: start the job again once it is back"));
        Optional<String> obstacle = table.obstacle();
        if (obstacle.isPresent()) {
            if (table.isHarmedByPublishing()) {
                slot.unpublish(connection);
            }
            throw CaptureChecks.refusal(address, obstacle.get());
        }
        TableLayout layout = fields.in(table);
        CaptureChecks.requirePublication(connection, address, layout);
        return layout;
    }

    /** Whether the slot's own publication, if it needs one, still gives all changes. */
    static boolean isPublished(Connection connection, CaptureAddress address, TableLayout layout, ReplicationSlot slot)
            throws SQLException {
        return address.publication() != null
                || CaptureChecks.faultOf(connection, slot.name(), layout.table(), layout.columnNames())
                        .isEmpty();
    }

    /** Whether the capture has to look at the table again. */
    boolean seesChange() {
        return seesChange;
    }

    void awaitsSlot(boolean value) {
        awaitsSlot = value;
    }

    void close() {
        closed.countDown();
    }

    private void run() {
        try {
            while (!closed.await(PERIOD_MS, TimeUnit.MILLISECONDS)) {
                // One lost connection may be no more than that.
                SQLException failure = look() == null ? null : look();
                if (failure != null
                        && GONE.matcher(String.valueOf(failure.getSQLState())).matches()) {
                    listener.onServerGone(failure);
                }
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException("nothing interrupts the thread that watches a table", e);
        } finally {
            CatalogSql.close(connection);
        }
    }

    private @Nullable SQLException look() {
        try {
            Connection open = connection == null ? CatalogSql.connect(database, Map.of()) : connection;
            connection = open;
            slot.state(open).ifPresent(state -> onRetained(state.retainedBytes()));
            if (awaitsSlot && ++roundsAwaited == PATIENT_ROUNDS) {
                LOG.log(
                        System.Logger.Level.WARNING,
                        "the snapshot of " + layout.table().name()
                                + " waits until the server's open transactions have ended: pg_stat_activity shows them");
            }
            if (inspect(open, fields, slot).digest() != layout.digest()
                    || !isPublished(open, fields.address(), layout, slot)) {
                seesChange = true;
            }
        } catch (IOException forTheCaptureToName) {
            seesChange = true;
        } catch (SQLException e) {
            CatalogSql.close(connection);
            connection = null;
            return e;
        }
        return null;
    }

    private void onRetained(long bytes) {
        listener.onRetained(bytes);
        if (bytes >= warningBytes) {
            LOG.log(
                    System.Logger.Level.WARNING,
                    "the replication slot " + slot.name() + " holds " + bytes / GIB + " GiB of WAL in " + database
                            + ": the job is behind, or a transaction has long been open. The server's max_slot_wal_keep_size can limit that");
        }
        warningBytes = bytes >= warningBytes ? 2 * bytes : bytes < GIB / 2 ? GIB : warningBytes;
    }
}
