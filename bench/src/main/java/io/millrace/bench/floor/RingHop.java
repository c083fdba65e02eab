package io.millrace.bench.floor;

import com.lmax.disruptor.BatchEventProcessor;
import com.lmax.disruptor.BatchEventProcessorBuilder;
import com.lmax.disruptor.BusySpinWaitStrategy;
import com.lmax.disruptor.EventHandler;
import com.lmax.disruptor.RingBuffer;
import io.millrace.bench.contest.Cores;
import java.util.function.Supplier;
import net.openhft.affinity.Affinity;

/** A Disruptor between two pinned, spinning threads. The thread that makes it is its one sender. */
final class RingHop<T> {
    private static final int SLOTS = 16_384;

    final RingBuffer<T> ring;

    private final BatchEventProcessor<T> processor;
    private final Thread reader;

    RingHop(Supplier<T> slots, EventHandler<T> handler) {
        ring = RingBuffer.createSingleProducer(slots::get, SLOTS, new BusySpinWaitStrategy());
        processor = new BatchEventProcessorBuilder().build(ring, ring.newBarrier(), handler);
        ring.addGatingSequences(processor.getSequence());
        reader = new Thread(() -> {
            Affinity.setAffinity(Cores.reader());
            processor.run();
        });
        reader.start();
        Cores.pinSender();
    }

    /** Waits until the reader has taken all, and ends it. */
    void finish() throws InterruptedException {
        while (processor.getSequence().get() < ring.getCursor() && reader.isAlive()) {
            Thread.onSpinWait();
        }
        processor.halt();
        reader.join();
        Cores.unpinSender();
    }
}
