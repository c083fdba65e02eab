package io.millrace.engine;

import io.millrace.engine.internal.job.RunningJob;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.operators.internal.Durations;
import io.millrace.row.Field;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.internal.Suggestions;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Runs a real {@link Pipeline} in a test: on the test's thread, with a clock that only the test moves. The test feeds every input, so sources are
 * not read, and it collects every sink's rows, so sinks are not called. Rate limits are left out. Asynchronous calls start on the test's thread, and those that are still open at the close time out.
 * A row that a function was given throws {@link AssertionError} if it is used after that call. One thread owns it.
 */
public final class TestJob implements AutoCloseable {
    private final Map<String, List<Row>> outputs = new LinkedHashMap<>();
    private final Map<String, Publisher> publishers = new HashMap<>();
    private final Job job;
    private long nowNs;

    private TestJob(Pipeline pipeline, Instant now) {
        nowNs = ChronoUnit.NANOS.between(Instant.EPOCH, now);
        job = RunningJob.startIsolated(pipeline.plan(JobOptions.inline()), new JobClock(() -> nowNs), name -> {
            List<Row> rows = new ArrayList<>();
            outputs.put(name, rows);
            return row -> rows.add(row.copy());
        });
    }

    /** Starts a job whose clock stands at 1970-01-01T00:00Z. */
    public static TestJob start(Pipeline pipeline) {
        return startAt(pipeline, Instant.EPOCH);
    }

    /** Starts a job whose clock stands at this time. */
    public static TestJob startAt(Pipeline pipeline, Instant now) {
        return new TestJob(pipeline, now);
    }

    /** Publishes one row, with a value or null for each field in order, as {@link RowWriter#setValue} takes them. */
    public TestJob send(String input, @Nullable Object... values) {
        Publisher publisher = publisher(input);
        RowWriter row = publisher.row();
        List<Field> fields = row.schema().fields();
        if (values.length != fields.size()) {
            throw new IllegalArgumentException("input '" + input + "' takes " + fields.size() + " values ("
                    + row.schema() + "), not " + values.length);
        }
        fields.forEach(field -> row.setValue(field, values[field.index()]));
        publisher.publish();
        return this;
    }

    /** The input's publisher, for checks, heartbeats and batches. */
    public Publisher publisher(String input) {
        return publishers.computeIfAbsent(input, job::publisher);
    }

    /** Moves the clock on, and lets the job notice. */
    public TestJob advanceClock(Duration length) {
        nowNs = Math.addExact(nowNs, Durations.nonNegativeNs("the clock's step", length));
        job.poll();
        return this;
    }

    /** The rows that the named sink has taken since the last call. A sink that was given no name is {@code sink}, {@code sink-2} and so on. */
    public List<Row> drain(String sink) {
        List<Row> rows = outputs.get(sink);
        if (rows == null) {
            throw new IllegalArgumentException(
                    "there is no sink '" + sink + "'. " + Suggestions.hint(sink, outputs.keySet(), "sinks"));
        }
        List<Row> taken = List.copyOf(rows);
        rows.clear();
        return taken;
    }

    /** What a keyed step holds for a key: see {@link Job#readState}. */
    public KeyState state(String step, @Nullable Object... key) {
        return job.readState(step, key);
    }

    /** The job's counters. */
    public JobMetrics metrics() {
        return job.metrics();
    }

    /** Ends the inputs, which fires the open windows. Their results can be drained afterwards. */
    @Override
    public void close() {
        job.close();
    }
}
