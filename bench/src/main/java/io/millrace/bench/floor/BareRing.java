package io.millrace.bench.floor;

import com.lmax.disruptor.RingBuffer;
import io.millrace.bench.contest.Laps;
import io.millrace.bench.contest.Pace;
import io.millrace.bench.contest.Results;
import io.millrace.bench.contest.Track;
import io.millrace.bench.workload.W2;
import org.jspecify.annotations.Nullable;

/**
 * One hop through a Disruptor between two pinned, spinning threads. Unless the reader adds up, each result of W2 is worked out before its
 * event is due, and so is not timed.
 */
final class BareRing extends Laps {

    /** What the ring's reader does with an event. */
    enum Reader {
        HANDS_ON,
        APPENDS,
        ADDS_UP
    }

    private static final class Slot {
        long key;

        /** The amount for a reader that adds up, and else the result's digest. */
        long value;
    }

    private final Totals totals = new Totals();
    private final W2 events;
    private final Pace pace;
    private final boolean readerAddsUp;
    private final @Nullable BareQueue queue;
    private final RingBuffer<Slot> ring;
    private final RingHop<Slot> hop;

    BareRing(Track track, Reader work) {
        Results results = track.results();
        BareQueue log = work == Reader.APPENDS ? new BareQueue(track.folder()) : null;
        events = (W2) track.workload();
        pace = track.pace();
        queue = log;
        readerAddsUp = work == Reader.ADDS_UP;
        hop = new RingHop<>(Slot::new, (slot, sequence, endOfBatch) -> {
            if (log != null) {
                log.append();
            }
            results.add(readerAddsUp ? totals.digest(totals.add(slot.key, slot.value)) : slot.value);
        });
        ring = hop.ring;
    }

    @Override
    protected void send(long lap) {
        for (int i = 0; i < events.keys.length; i++) {
            long key = events.keys[i];
            long value = readerAddsUp ? events.amounts[i] : totals.digest(totals.add(key, events.amounts[i]));
            pace.awaitNext();
            long sequence = ring.next();
            Slot slot = ring.get(sequence);
            slot.key = key;
            slot.value = value;
            ring.publish(sequence);
        }
    }

    @Override
    public void finish() throws InterruptedException {
        hop.finish();
        if (queue != null) {
            queue.close();
        }
    }
}
