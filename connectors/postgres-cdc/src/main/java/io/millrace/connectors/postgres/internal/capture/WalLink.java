package io.millrace.connectors.postgres.internal.capture;

import io.millrace.connectors.postgres.internal.table.CatalogSql;
import io.millrace.engine.tooling.HelperThreads;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.replication.LogSequenceNumber;
import org.postgresql.replication.PGReplicationStream;

/**
 * A slot's messages, and the reports that go back. A thread of its own sends those, so that the server does not give up on a job that is held
 * back. Any thread may use it.
 */
final class WalLink {

    private static final long REPORT_PERIOD_MS = 500;

    /** Fair, since the reader takes it again at once. */
    private final ReentrantLock lock = new ReentrantLock(true);

    private final PGReplicationStream stream;
    private final LongSupplier safeLsn;
    private final CountDownLatch closed = new CountDownLatch(1);
    private long confirmedLsn;
    private @Nullable SQLException failure;

    /** The driver's own reports are put off, since their period is also a timeout that it would take for silence in the middle of a message. */
    WalLink(Connection session, ReplicationSlot slot, String publication, long confirmedLsn, LongSupplier safeLsn)
            throws SQLException {
        this.confirmedLsn = confirmedLsn;
        this.safeLsn = safeLsn;
        this.stream = session.unwrap(PGConnection.class)
                .getReplicationAPI()
                .replicationStream()
                .logical()
                .withSlotName(slot.name())
                .withStartPosition(LogSequenceNumber.valueOf(confirmedLsn))
                .withSlotOption("proto_version", 1)
                .withSlotOption(
                        "publication_names", CatalogSql.quoted(publication).replace("'", "''"))
                .withStatusInterval(1, TimeUnit.DAYS)
                .withAutomaticFlush(false)
                .start();
        HelperThreads.create("millrace-wal-reports", this::keepReporting).start();
    }

    /** The next message, or null if none comes within a millisecond. */
    @Nullable
    ByteBuffer poll() throws SQLException {
        lock.lock();
        try {
            ByteBuffer message = stream.readPending();
            // Such a read does not notice the end of the connection.
            if (message == null && failure != null) {
                throw failure;
            }
            return message;
        } finally {
            lock.unlock();
        }
    }

    /** Between two transactions, all that committed before this LSN has been sent. */
    long sentLsn() {
        return stream.getLastReceiveLSN().asLong();
    }

    /** Confirms what is safe, unless the connection is stuck. */
    void close() {
        closed.countDown();
        try {
            if (lock.tryLock(REPORT_PERIOD_MS, TimeUnit.MILLISECONDS)) {
                try {
                    report();
                } finally {
                    lock.unlock();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void keepReporting() {
        try {
            while (!closed.await(REPORT_PERIOD_MS, TimeUnit.MILLISECONDS)) {
                report();
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException("nothing interrupts the thread that reports to a slot", e);
        }
    }

    /**
     * An LSN is confirmed once, and then taken out of the reports. A server that shuts down waits until the flushed LSN is all that it has sent,
     * but with none it goes by what was received. Nor does it then take us for a synchronous standby.
     */
    private void report() {
        lock.lock();
        try {
            long lsn = safeLsn.getAsLong();
            if (lsn > confirmedLsn) {
                stream.setFlushedLSN(LogSequenceNumber.valueOf(lsn));
                stream.forceUpdateStatus();
                stream.setFlushedLSN(LogSequenceNumber.INVALID_LSN);
                confirmedLsn = lsn;
            }
            stream.forceUpdateStatus();
        } catch (SQLException e) {
            failure = failure == null ? e : failure;
        } finally {
            lock.unlock();
        }
    }
}
