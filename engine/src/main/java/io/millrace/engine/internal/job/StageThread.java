package io.millrace.engine.internal.job;

import io.millrace.engine.internal.flow.Outlet;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.ringbuffer.internal.Cpus;
import io.millrace.ringbuffer.internal.Ring;
import io.millrace.ringbuffer.internal.RingReader;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;

/** The thread of one stage: it takes its CPU, reads its ring until that is closed and empty, and closes the stage's sinks. */
final class StageThread extends Thread {
    /** A ring that is never empty still gets its sinks flushed this often. */
    private static final int ENTRIES_PER_FLUSH = 4096;

    private final OptionalInt cpu;
    private final Ring ring;
    private final RingReader reader;
    private final Outlet[] sinks;
    private final StageWork work;
    private final Lifecycle lifecycle;
    private final CompletableFuture<Boolean> begin;
    private final Runnable onFailure;
    private final CompletableFuture<Boolean> placed = new CompletableFuture<>();

    /** The thread reads nothing until {@code begin} completes, which orders the opening of sinks before their use. */
    StageThread(
            Plan.ThreadSpec spec,
            Ring ring,
            Outlet[] sinks,
            StageWork work,
            Lifecycle lifecycle,
            CompletableFuture<Boolean> begin,
            Runnable onFailure) {
        super(spec.name());
        setDaemon(true);
        this.cpu = spec.cpu();
        this.ring = ring;
        this.reader = new RingReader(ring, work.maxParkNs());
        this.sinks = sinks;
        this.work = work;
        this.lifecycle = lifecycle;
        this.begin = begin;
        this.onFailure = onFailure;
    }

    Ring ring() {
        return ring;
    }

    boolean serves(Lifecycle job) {
        return lifecycle == job;
    }

    /** Waits until the started thread is on its CPU. */
    void awaitPlaced() {
        Threads.awaitPin(placed);
    }

    @Override
    public void run() {
        try {
            place();
            if (begin.join()) {
                readRing();
            }
        } catch (Throwable cause) {
            lifecycle.fail(getName(), work.sequence(), cause);
            onFailure.run();
        } finally {
            ring.close();
            skipRest();
            Thread.interrupted(); // A pending interrupt would make a file channel drop its last bytes.
            Outlets.close(sinks, lifecycle);
            work.release();
        }
    }

    private void place() {
        try {
            cpu.ifPresentOrElse(Cpus::pinCurrentThread, Cpus::unpinCurrentThread);
            placed.complete(true);
        } catch (RuntimeException | LinkageError e) {
            placed.completeExceptionally(e);
        }
    }

    private void readRing() {

        while (!work.mustHalt()) {
            int entries = readSome();
            if (!work.mustHalt()) {
                work.betweenEntries(reader);
            }
            for (Outlet sink : sinks) {
                sink.flush();
            }
            if (entries > 0) {
                continue;
            }
            if (reader.isDrained() && !work.mustHalt()) {
                work.onDrained();
                return;
            }
            reader.idle();
        }
    }

    private int readSome() {
        int entries = 0;
        while (entries < ENTRIES_PER_FLUSH && !work.mustHalt() && reader.next()) {
            work.onEntry(reader.buffer(), reader.offset());
            entries++;
        }
        return entries;
    }

    private void skipRest() {
        while (!reader.isDrained()) {
            if (reader.next()) {
                work.onSkipped(reader.buffer(), reader.offset());
            } else {
                reader.idle();
            }
        }
    }
}
