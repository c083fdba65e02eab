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
    private final RowBatch batch = publisher.newBatch(Way.BATCH_ROWS);

    AmountBatches(Pipeline pipeline, Way way, Track track) {
        super(pipeline, way, track);
        events = (Amounts) track.workload();
    }

    @Override
    protected void send(long lap) {
        long startNs = lap * events.lapNs;
        for (int i = 0; i < events.keys.length; i++) {
            batch.add()
                    .set(AmountPipelines.TS, startNs + events.offsetsNs[i])
                    .set(AmountPipelines.KEY, events.keys[i])
                    .set(AmountPipelines.AMOUNT, events.amounts[i]);
            if (batch.isFull()) {
                publisher.publish(batch);
            }
        }
        publisher.publish(batch);
    }
}
