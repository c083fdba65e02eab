package io.millrace.bench.floor;

import com.lmax.disruptor.RingBuffer;
import io.millrace.bench.contest.Laps;
import io.millrace.bench.contest.Track;
import io.millrace.bench.workload.W1;

/** W1 by hand behind a bare Disruptor, with one claim for each event. */
final class W1Ring extends Laps {
    private static final class Event {
        long timeNs;
        long key;
        long amount;
    }

    private final W1 events;
    private final W1Loop loop;
    private final RingHop<Event> hop;

    W1Ring(Track track) {
        W1Loop reader = new W1Loop(track);
        events = (W1) track.workload();
        loop = reader;
        hop = new RingHop<>(
                Event::new, (event, sequence, endOfBatch) -> reader.onEvent(event.timeNs, event.key, event.amount));
    }

    @Override
    protected void send(long lap) {
        send(hop.ring, lap * events.lapNs, events.offsetsNs, events.keys, events.amounts);
    }

    @Override
    public void finish() throws InterruptedException {
        hop.finish();
        loop.finish();
    }

    private static void send(RingBuffer<Event> ring, long startNs, long[] offsetsNs, long[] keys, long[] amounts) {
        for (int i = 0; i < keys.length; i++) {
            long sequence = ring.next();
            Event event = ring.get(sequence);
            event.timeNs = startNs + offsetsNs[i];
            event.key = keys[i];
            event.amount = amounts[i];
            ring.publish(sequence);
        }
    }
}
