package io.millrace.bench.own;

import io.millrace.bench.contest.Track;
import io.millrace.bench.workload.Amounts;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.engine.RowBatch;

/** Publishes {@link Amounts} in batches. */
final class AmountBatches extends JobLaps {
    private final Amounts events;
    private final Publisher publisher = job().publisher(AmountPipelines.INPUT);
    private final RowBatch batch = publisher.newBatch(RunMode.BATCH_ROWS);

    AmountBatches(Pipeline pipeline, RunMode way, Track track) {
        super(pipeline, way, track);
        events = (Amounts) track.workload();
    }

    @Override
    protected void send(long lap) {
        send(publisher, batch, lap * events.lapNs, events.offsetsNs, events.keys, events.amounts);
    }

    private static void send(
            Publisher publisher, RowBatch batch, long startNs, long[] offsetsNs, long[] keys, long[] amounts) {
        for (int i = 0; i < keys.length; i++) {
            long timeNs = startNs + offsetsNs[i];
            long key = keys[i];
            long amount = amounts[i];
            batch.add()
                    .set(AmountPipelines.TS, timeNs)
                    .set(AmountPipelines.KEY, key)
                    .set(AmountPipelines.AMOUNT, amount);
            if (batch.isFull()) {
                publisher.publish(batch);
            }
        }
        publisher.publish(batch);
    }
}
