package io.millrace.bench.floor;

import com.lmax.disruptor.BatchEventProcessor;
import com.lmax.disruptor.BatchEventProcessorBuilder;
import com.lmax.disruptor.BusySpinWaitStrategy;
import com.lmax.disruptor.RingBuffer;
import io.millrace.bench.contest.Cores;
import io.millrace.bench.contest.Laps;
import io.millrace.bench.contest.Pace;
import io.millrace.bench.contest.Results;
import io.millrace.bench.contest.Track;
import io.millrace.bench.workload.W2;
import net.openhft.affinity.Affinity;
import org.agrona.collections.MutableLong;
import org.jspecify.annotations.Nullable;

/**
 * One hop through a Disruptor between two pinned, spinning threads, with or without a bare append to a Chronicle queue after it. Each
 * result of W2 is worked out before its event is due, so the hop is all that is timed.
 */
final class BareRing extends Laps {
    private static final int SLOTS = 16_384;

    private final Totals totals = new Totals(W2Loop.SLOT_BITS);
    private final W2 events;
    private final Pace pace;
    private final @Nullable BareQueue queue;
    private final RingBuffer<MutableLong> ring;
    private final BatchEventProcessor<MutableLong> processor;
    private final Thread reader;

    BareRing(Track track, boolean appends) {
        Results results = track.results();
        BareQueue log = appends ? new BareQueue(track.folder()) : null;
        events = (W2) track.workload();
        pace = track.pace();
        queue = log;
        ring = RingBuffer.createSingleProducer(MutableLong::new, SLOTS, new BusySpinWaitStrategy());
        processor = new BatchEventProcessorBuilder().build(ring, ring.newBarrier(), (digest, sequence, endOfBatch) -> {
            if (log != null) {
                log.append();
            }
            results.add(digest.value);
        });
        ring.addGatingSequences(processor.getSequence());
        reader = new Thread(() -> {
            Affinity.setAffinity(Cores.reader());
            processor.run();
        });
        reader.start();
        Cores.pinSender();
    }

    @Override
    protected void send(long lap) {
        for (int i = 0; i < events.keys.length; i++) {
            long digest = totals.digest(totals.add(events.keys[i], events.amounts[i]));
            pace.awaitNext();
            long sequence = ring.next();
            ring.get(sequence).value = digest;
            ring.publish(sequence);
        }
    }

    @Override
    public void finish() throws InterruptedException {
        while (processor.getSequence().get() < ring.getCursor() && reader.isAlive()) {
            Thread.onSpinWait();
        }
        processor.halt();
        reader.join();
        Cores.unpinSender();
        if (queue != null) {
            queue.close();
        }
    }
}
