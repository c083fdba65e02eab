package io.millrace.cli.internal.bench;

import io.millrace.ringbuffer.WaitStrategy;
import io.millrace.ringbuffer.internal.Cpus;
import io.millrace.ringbuffer.internal.Ring;
import io.millrace.ringbuffer.internal.RingReader;
import io.millrace.ringbuffer.internal.RingWriter;
import io.millrace.row.internal.FlatRow;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;

/** The floor under a job's latency: the same rows, through a ring to a thread that does nothing with them. */
final class RingBaseline implements BenchTarget, AutoCloseable {
    private static final int SLOTS = 16_384;

    private final Ring ring;
    private final RingWriter writer;
    private final FlatRow[] rows;
    private final CompletableFuture<Void> reading;

    RingBaseline(RecordedRows tape, WaitStrategy waitStrategy, OptionalInt cpu, Stopwatch stopwatch) {
        this.ring = new Ring(SLOTS, Ring.slotBytesFor(tape.meanRowBytes()), false, waitStrategy);
        this.writer = new RingWriter(ring);
        this.rows = tape.streams().stream()
                .map(stream -> FlatRow.allocate(stream.source().schema(), FlatRow.MAX_BYTES))
                .toArray(FlatRow[]::new);
        this.reading = CompletableFuture.runAsync(
                () -> read(cpu, stopwatch), work -> new Thread(work, "millrace-bare-ring").start());
    }

    @Override
    public void send(RecordedRows tape) {
        FlatRow row = rows[tape.nextStream()];
        tape.play(row);
        writer.offer(0, 0, 0, row, RingWriter.FOREVER_NS);
    }

    @Override
    public void check() {
        if (reading.isDone()) {
            reading.join();
        }
    }

    @Override
    public void close() {
        ring.close();
        reading.join();
    }

    private void read(OptionalInt cpu, Stopwatch stopwatch) {
        try {
            cpu.ifPresent(Cpus::pinCurrentThread);
            RingReader reader = new RingReader(ring, RingWriter.FOREVER_NS);
            while (true) {
                if (reader.next()) {
                    stopwatch.onRow();
                } else if (reader.isDrained()) {
                    return;
                } else {
                    reader.idle();
                }
            }
        } finally {
            ring.close();
        }
    }
}
