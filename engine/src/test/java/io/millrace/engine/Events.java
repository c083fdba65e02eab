package io.millrace.engine;

import io.millrace.row.LongField;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import io.millrace.row.TimestampField;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Small inputs, written as {@code a@3=7}: key a at 3 seconds, with the value 7 (1 if left out). */
final class Events {
    static final Schema SCHEMA =
            Schema.builder().timestamp("ts").string("key").int64("value").build();
    static final TimestampField TS = SCHEMA.timestampField("ts");
    static final StringField KEY = SCHEMA.stringField("key");
    static final LongField VALUE = SCHEMA.longField("value");
    static final EventTime TIME = EventTime.of("ts");

    private Events() {}

    static RowWriter fill(RowWriter row, String event) {
        String[] parts = event.split("[@=]", -1);
        return row.set(KEY, parts[0])
                .set(TS, Long.parseLong(parts[1]) * 1_000_000_000L)
                .set(VALUE, parts.length > 2 ? Long.parseLong(parts[2]) : 1);
    }

    static void publish(Publisher publisher, String events) {
        for (String event : events.split(" ", -1)) {
            fill(publisher.row(), event);
            publisher.publish();
        }
    }

    /** Runs a pipeline whose input is named "in" over these events. */
    static JobMetrics run(Pipeline pipeline, Mode mode, String events) {
        Job job = pipeline.start(mode.options());
        try (job) {
            publish(job.publisher("in"), events);
        }
        return job.metrics();
    }

    static void publishValues(Publisher publisher, Object... values) {
        RowWriter row = publisher.row();
        row.schema().fields().forEach(field -> row.setValue(field, values[field.index()]));
        publisher.publish();
    }

    static <T> CompletableFuture<T> inThread(Supplier<T> work) {
        return CompletableFuture.supplyAsync(work, task -> new Thread(task).start());
    }
}
