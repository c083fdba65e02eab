package io.millrace.engine.internal.driver;

import io.millrace.engine.StageMetrics;
import io.millrace.engine.internal.exchange.StageAgent;
import io.millrace.engine.internal.lifecycle.JobLifecycle;
import io.millrace.engine.internal.lifecycle.JobThreads;
import io.millrace.engine.internal.metrics.MetricsSnapshot;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.ringbuffer.internal.Cpus;
import io.millrace.ringbuffer.internal.Ring;
import io.millrace.ringbuffer.internal.RingReader;
import java.time.Duration;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;

/** One thread of a job: it takes its CPU, and reads its ring until that is closed and empty. */
final class StageThread extends Thread {
    /** A ring that is never empty still gets its results sent on this often. */
    private static final int ENTRIES_PER_FLUSH = 4096;

    private final OptionalInt cpu;
    private final Ring ring;
    private final RingReader reader;
    private final StageAgent work;
    private final Crew crew;
    private final CompletableFuture<Boolean> placed = new CompletableFuture<>();
    private boolean startsUnpinned;
    private volatile boolean owesPin;

    /**
     * What the threads of one job share.
     *
     * @param begin they read nothing until it completes, which orders the opening of sinks before their use
     */
    record Crew(JobLifecycle lifecycle, CompletableFuture<Boolean> begin, Runnable onFailure, Runnable onExit) {}

    StageThread(Plan.ThreadSpec spec, Ring ring, StageAgent work, Crew crew) {
        super(spec.name());
        setDaemon(true);
        this.cpu = spec.cpu();
        this.ring = ring;
        this.reader = new RingReader(ring, work.maxParkNs());
        this.work = work;
        this.crew = crew;
    }

    Ring ring() {
        return ring;
    }

    StageMetrics metrics() {
        return new MetricsSnapshot.Stage(
                getName(), ring.slotCount(), ring.usedSlots(), Duration.ofNanos(ring.blockedNs()));
    }

    /** Whether the calling thread is one of this job's. */
    static boolean isCurrentOf(JobLifecycle job) {
        return Thread.currentThread() instanceof StageThread stage && stage.serves(job);
    }

    private boolean serves(JobLifecycle job) {
        return crew.lifecycle == job;
    }

    void startUnpinned() {
        startsUnpinned = true;
        start();
    }

    /** Has a thread that started unpinned take its CPU when it next wakes. */
    void pinSoon() {
        owesPin = cpu.isPresent();
    }

    /** Waits until the started thread is on its CPU. */
    void awaitPlaced() {
        JobThreads.awaitPin(placed);
    }

    @Override
    public void run() {
        try {
            place();
            if (crew.begin.join()) {
                work.onBegin();
                readRing();
            }
        } catch (Throwable cause) {
            work.onFailure(getName(), cause);
            crew.onFailure.run();
        } finally {
            work.onStopped(ring);
            skipRest();
            Thread.interrupted(); // A pending interrupt would make a file channel drop its last bytes.
            work.release();
            crew.onExit.run();
        }
    }

    private void place() {
        try {
            (startsUnpinned ? OptionalInt.empty() : cpu)
                    .ifPresentOrElse(Cpus::pinCurrentThread, Cpus::unpinCurrentThread);
            placed.complete(true);
        } catch (RuntimeException | LinkageError e) {
            placed.completeExceptionally(e);
        }
    }

    private void readRing() {
        while (!work.mustHalt()) {
            int entries = readSome();
            if (work.mustHalt()) {
                return;
            }
            work.betweenEntries(reader);
            if (owesPin) {
                owesPin = false;
                Cpus.pinCurrentThread(cpu.getAsInt());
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
            entries += work.onEntries(reader);
        }
        return entries;
    }

    private void skipRest() {
        while (!reader.isDrained()) {
            if (reader.next()) {
                work.onSkipped(reader);
            } else {
                reader.idle();
            }
        }
    }
}
