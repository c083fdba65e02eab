package io.millrace.engine.internal.context;

import io.millrace.engine.DurableSink;
import io.millrace.state.internal.StateSnapshot;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One checkpoint on its way through a job's threads, each of which adds its {@link StageState}. Any thread may use it. */
public final class CheckpointBarrier implements AutoCloseable {
    /** The name of the pages of the remembered requests. No step can have it. */
    public static final String REQUESTS = "";

    private final Map<String, long[]> fields = new ConcurrentHashMap<>();
    private final Map<String, Long> counts = new HashMap<>();
    private final Queue<Position> positions = new ConcurrentLinkedQueue<>();
    private final Queue<Frozen> stores = new ConcurrentLinkedQueue<>();
    private final CountDownLatch missing;
    private final boolean saves;
    private volatile @Nullable StateSnapshot requests;
    private volatile boolean closed;

    /** The snapshot of one partition of a step. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record Frozen(StageState.StepState step, long[] fields, StateSnapshot pages) {}

    /** Where a sink stood. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record Position(String name, DurableSink sink, byte[] bytes) {}

    public CheckpointBarrier(int stageStates) {
        this(stageStates, true);
    }

    private CheckpointBarrier(int stageStates, boolean saves) {
        this.missing = new CountDownLatch(stageStates);
        this.saves = saves;
    }

    /** One that saves nothing. Once it has passed, every thread has flushed all that came before it. */
    public static CheckpointBarrier draining(int stageStates) {
        return new CheckpointBarrier(stageStates, false);
    }

    boolean saves() {
        return saves;
    }

    /** Says whether every thread has added its part by then. */
    public boolean await(long timeoutMs) throws InterruptedException {
        return missing.await(timeoutMs, TimeUnit.MILLISECONDS);
    }

    public Map<String, long[]> fields() {
        return fields;
    }

    public synchronized Map<String, Long> counts() {
        return Map.copyOf(counts);
    }

    public Collection<Position> positions() {
        return positions;
    }

    public Collection<Frozen> stores() {
        return stores;
    }

    public void put(String name, long[] values) {
        fields.put(name, values);
    }

    /** The pages of the remembered requests, if the job has any. */
    public Optional<StateSnapshot> requests() {
        return Optional.ofNullable(requests);
    }

    public void putRequests(StateSnapshot pages) {
        requests = pages;
        if (closed) {
            close();
        }
    }

    public synchronized void setCount(String name, long count) {
        counts.put(name, count);
    }

    /** Releases the frozen pages, and any that still come. */
    @Override
    public void close() {
        closed = true;
        stores.forEach(frozen -> frozen.pages.close());
        requests().ifPresent(StateSnapshot::close);
    }

    synchronized void add(String name, long count) {
        counts.put(name, counts.getOrDefault(name, 0L) + count);
    }

    void put(Position position) {
        positions.add(position);
    }

    void put(Frozen frozen) {
        stores.add(frozen);
        if (closed) {
            close();
        }
    }

    void arrive() {
        missing.countDown();
    }
}
