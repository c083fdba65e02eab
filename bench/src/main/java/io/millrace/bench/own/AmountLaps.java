package io.millrace.bench.own;

import io.millrace.bench.contest.Track;
import io.millrace.bench.workload.Amounts;
import io.millrace.engine.Job;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;

/** Publishes {@link Amounts} one by one. */
final class AmountLaps extends JobLaps {
    private final Amounts events;

    private final Publisher publisher = job().publisher(AmountPipelines.INPUT);

    AmountLaps(Pipeline pipeline, RunMode way, Track track) {
        super(pipeline, way, track);
        events = (Amounts) track.workload();
    }

    /** The first two laps, since a window's second fill takes another path than its first. */
    static void sendTwo(Job job, Amounts events) {
        Publisher publisher = job.publisher(AmountPipelines.INPUT);
        send(publisher, 0, events.offsetsNs, events.keys, events.amounts);
        send(publisher, events.lapNs, events.offsetsNs, events.keys, events.amounts);
    }

    @Override
    protected void send(long lap) {
        send(publisher, lap * events.lapNs, events.offsetsNs, events.keys, events.amounts);
    }

    private static void send(Publisher publisher, long startNs, long[] offsetsNs, long[] keys, long[] amounts) {
        for (int i = 0; i < keys.length; i++) {
            long timeNs = startNs + offsetsNs[i];
            long key = keys[i];
            long amount = amounts[i];
            publisher
                    .row()
                    .set(AmountPipelines.TS, timeNs)
                    .set(AmountPipelines.KEY, key)
                    .set(AmountPipelines.AMOUNT, amount);
            publisher.publish();
        }
    }
}
