package io.millrace.bench.postgres;

import io.millrace.testservers.Database;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Counts, checks and times what a contender gives, and commits the changes once it has given the snapshot. One thread at a time calls it. */
final class OrderTally {

    static final String TABLE =
            "CREATE TABLE orders (id bigint PRIMARY KEY, account text, amount numeric(12, 2), status text, placed_at timestamptz)";

    /** With the first and the last id. */
    static final String INSERT =
            "INSERT INTO orders SELECT n, 'account-' || mod(n, 10000), mod(n, 100000) / 100.0, 'placed',"
                    + " '2026-01-01Z'::timestamptz + n * interval '1 ms' FROM generate_series(%s, %s) n";

    private static final int AMOUNTS = 100_000;

    /** The snapshot's rows and the changes a second. */
    final CompletableFuture<String> rates = new CompletableFuture<>();

    private final String url;
    private final long rows;
    private long count;
    private long sum;
    private long warmNs;
    private double snapshotRate;

    OrderTally(String url, long rows) {
        this.url = url;
        this.rows = rows;
    }

    /** A delete has no amount. */
    void add(long id, @Nullable BigDecimal amount) {
        sum += amount == null ? -id : id + amount.unscaledValue().longValue();
        if (++count % rows == rows / 5) {
            warmNs = System.nanoTime();
        } else if (count == rows) {
            snapshotRate = rate();
            commitChanges();
        } else if (count == 2 * rows) {
            double changeRate = rate();
            if (sum == expectedSum()) {
                rates.complete(snapshotRate + " " + changeRate);
            } else {
                rates.completeExceptionally(
                        new IllegalStateException("the checksum is " + sum + ", and not " + expectedSum()));
            }
        }
    }

    private double rate() {
        long timed = rows - rows / 5;
        return timed * 1e9 / (System.nanoTime() - warmNs);
    }

    private void commitChanges() {
        try (Connection connection = DriverManager.getConnection(url, Database.USER, Database.PASSWORD);
                Statement statement = connection.createStatement()) {
            statement.execute("SET synchronous_commit = off");
            statement.execute("DO $$ BEGIN FOR i IN 0.." + (rows / 10 - 1) + " LOOP "
                    + String.format(INSERT, rows + " + 4 * i + 1", rows + " + 4 * i + 4")
                    + "; UPDATE orders SET amount = amount + 1, status = 'paid' WHERE id BETWEEN 6 * i + 1 AND 6 * i + 4;"
                    + " DELETE FROM orders WHERE id BETWEEN 6 * i + 5 AND 6 * i + 6; COMMIT; END LOOP; END $$");
            statement.execute("CHECKPOINT");
        } catch (SQLException e) {
            rates.completeExceptionally(e);
        }
    }

    private long expectedSum() {
        long inserted = LongStream.rangeClosed(1, rows + rows / 10 * 4)
                .map(id -> id + id % AMOUNTS)
                .sum();
        return inserted
                + LongStream.rangeClosed(1, rows / 10 * 6)
                        .map(id -> (id - 1) % 6 < 4 ? id + id % AMOUNTS + 100 : -id)
                        .sum();
    }
}
