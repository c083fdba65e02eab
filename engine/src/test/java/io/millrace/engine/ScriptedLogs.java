package io.millrace.engine;

import io.millrace.row.BadRowException;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A partitioned source that does what a test tells it, step by step. */
final class ScriptedLogs implements PartitionedSource {
    static final Schema SCHEMA = Schema.builder().timestamp("ts").int64("part").build();

    final CompletableFuture<Map<Integer, Long>> resumedAt = new CompletableFuture<>();
    final Map<Integer, Epoch> resumedIn = new ConcurrentHashMap<>();
    final List<Map<Integer, Long>> commits = new CopyOnWriteArrayList<>();
    final CompletableFuture<Boolean> closed = new CompletableFuture<>();
    volatile CompletableFuture<Boolean> mayBegin = CompletableFuture.completedFuture(true);

    private final BlockingQueue<Step> steps = new LinkedBlockingQueue<>();
    private final Map<Integer, Long> offsets = new HashMap<>();
    private final String identity;
    private final int partitions;
    private Reports reports;
    private long position;

    /** Gives what {@link #next} is to return, or null to go on. */
    private interface Step {
        Boolean take(RowWriter row) throws IOException;
    }

    ScriptedLogs(String identity, int partitions) {
        this.identity = identity;
        this.partitions = partitions;
    }

    ScriptedLogs rows(int partition, long... seconds) {
        for (long second : seconds) {
            steps.add(row -> {
                advance(partition);
                row.set(SCHEMA.timestampField("ts"), second * Payment.SECOND_NS)
                        .set(SCHEMA.longField("part"), partition);
                return true;
            });
        }
        return this;
    }

    ScriptedLogs unreadable(int partition) {
        steps.add(row -> {
            advance(partition);
            throw new BadRowException(describe(position) + ": it is garbled");
        });
        return this;
    }

    ScriptedLogs caughtUp(int partition) {
        return then(() -> reports.caughtUp(partition, offsets.get(partition)));
    }

    ScriptedLogs behind(int partition) {
        return then(() -> reports.behind(partition, offsets.computeIfAbsent(partition, unused -> 0L)));
    }

    ScriptedLogs held(int partition, long offset) {
        steps.add(row -> {
            reports.held(partition, offset, "the lock at " + offset);
            return null;
        });
        return this;
    }

    ScriptedLogs entered(int partition, Epoch epoch) {
        return then(() -> {
            offsets.put(partition, epoch.offset());
            reports.entered(partition, epoch);
        });
    }

    ScriptedLogs ended(int partition) {
        return then(() -> reports.ended(partition, offsets.get(partition)));
    }

    ScriptedLogs unavailable(int attempts) {
        for (int i = 0; i < attempts; i++) {
            steps.add(row -> {
                throw new UnavailableException("the server is unavailable", null);
            });
        }
        return this;
    }

    ScriptedLogs then(Runnable action) {
        steps.add(row -> {
            action.run();
            return null;
        });
        return this;
    }

    void end() {
        steps.add(row -> false);
    }

    /** Waits until the job has been offered all so far. */
    void await() {
        CompletableFuture<Boolean> reached = new CompletableFuture<>();
        then(() -> reached.complete(true));
        reached.orTimeout(20, TimeUnit.SECONDS).join();
    }

    @Override
    public Schema schema() {
        return SCHEMA;
    }

    @Override
    public String identity() {
        return identity;
    }

    @Override
    public Map<Integer, Long> begin(Map<Integer, Long> journaled, Reports newReports) {
        mayBegin.join();
        reports = newReports;
        for (int i = 0; i < partitions; i++) {
            offsets.put(i, journaled.getOrDefault(i, 0L));
            int partition = i;
            reports.journaledEpoch(i).ifPresent(epoch -> resumedIn.put(partition, epoch));
        }
        resumedAt.complete(journaled);
        return Map.copyOf(offsets);
    }

    @Override
    public boolean next(RowWriter row) throws IOException {
        try {
            Boolean result = null;
            while (result == null) {
                result = steps.take().take(row);
            }
            return result;
        } catch (InterruptedException e) {
            throw new InterruptedIOException();
        }
    }

    @Override
    public long position() {
        return position;
    }

    @Override
    public String describe(long at) {
        return "partition " + PartitionedSource.partitionOf(at) + " offset " + PartitionedSource.offsetOf(at);
    }

    @Override
    public void commit(String reader, Map<Integer, Long> nextOffsets) {
        commits.add(nextOffsets);
    }

    @Override
    public void close() {
        closed.complete(true);
    }

    private void advance(int partition) {
        position = PartitionedSource.positionOf(partition, offsets.merge(partition, 1L, Long::sum) - 1);
    }
}
