package io.millrace.bench;

import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Aggregates.sum;
import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofNanos;

import io.millrace.engine.EventTime;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.engine.RowBatch;
import io.millrace.engine.RowStream;
import io.millrace.row.LongField;
import io.millrace.row.Schema;
import io.millrace.row.TimestampField;

/** W1 as a Millrace job, written as a user would. */
final class W1Job {
    static final int BATCH_ROWS = 64;
    private static final Schema EVENT =
            Schema.builder().timestamp("ts").int64("key").int64("amount").build();
    private static final TimestampField TS = EVENT.timestampField("ts");
    private static final LongField KEY = EVENT.longField("key");
    private static final LongField AMOUNT = EVENT.longField("amount");

    private final Job job;
    private final Publisher publisher;
    private final RowBatch batch;

    /** In an array of its own, so that the sink's writes share no cache line with the producer's reads. */
    private final long[] checksum = new long[32];

    W1Job(JobOptions options) {
        job = pipeline(checksum).start(options);
        publisher = job.publisher("events");
        batch = publisher.newBatch(BATCH_ROWS);
    }

    /** Its sink adds to the middle of the array. */
    static Pipeline pipeline(long[] checksum) {
        Pipeline pipeline = Pipeline.named("w1");
        RowStream totals = pipeline.input("events", EVENT, EventTime.of("ts"))
                .filter(row -> row.get(AMOUNT) > W1Events.MIN_AMOUNT)
                .keyBy("key")
                .window(tumbling(ofNanos(W1Events.WINDOW_NS)))
                .aggregate(count().as("count"), sum("amount").as("sum"));
        LongField key = totals.schema().longField("key");
        LongField count = totals.schema().longField("count");
        LongField sum = totals.schema().longField("sum");
        totals.to(row -> checksum[checksum.length / 2] += W1Events.digest(row.get(key), row.get(count), row.get(sum)));
        return pipeline;
    }

    void onEvent(long timeNs, long key, long amount) {
        publisher.row().set(TS, timeNs).set(KEY, key).set(AMOUNT, amount);
        publisher.publish();
    }

    void onEventBatched(long timeNs, long key, long amount) {
        batch.add().set(TS, timeNs).set(KEY, key).set(AMOUNT, amount);
        if (batch.isFull()) {
            publisher.publish(batch);
        }
    }

    /** Closes the job, and returns the checksum of all windows. */
    long finish() {
        publisher.publish(batch);
        job.finish();
        return checksum[checksum.length / 2];
    }
}
