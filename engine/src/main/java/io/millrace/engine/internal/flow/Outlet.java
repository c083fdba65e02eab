package io.millrace.engine.internal.flow;

import io.millrace.engine.JobFailedException;
import io.millrace.engine.Sink;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.metrics.Counter;
import io.millrace.engine.internal.metrics.JobCounters;
import io.millrace.engine.internal.metrics.Latency;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import org.jspecify.annotations.Nullable;

/** A user's sink inside a job. It puts the sink's name on whatever goes wrong, and opens and closes it once. */
public final class Outlet {
    private final String name;
    private final Schema schema;
    private final Sink sink;
    private final Counter taken;
    private final @Nullable Latency latency;
    private long lastSequence;
    private boolean open;
    private boolean unflushed;
    private volatile boolean abandoned;

    public Outlet(SinkNode node, Sink sink, JobCounters counters) {
        this.name = node.name();
        this.schema = node.schema();
        this.taken = counters.step(node).newOut();
        this.latency = node.takesResults() ? counters.latency() : null;
        this.sink = sink;
    }

    public void open() {
        try {
            sink.open(schema);
            open = true;
        } catch (Throwable cause) {
            throw failure(cause);
        }
    }

    /** Keeps all further rows from the sink, once the host has been told that the job is over. Any thread may call it. */
    public void abandon() {
        abandoned = true;
    }

    public void accept(FlatRow row, long sequence, long stampNs) {
        if (abandoned) {
            return;
        }
        if (latency != null) {
            latency.record(stampNs);
        }
        lastSequence = sequence;
        unflushed = true;
        try {
            sink.accept(row);
        } catch (Throwable cause) {
            throw failure(cause);
        }
        taken.increment();
    }

    public void flush() {
        if (unflushed) {
            unflushed = false;
            try {
                sink.flush();
            } catch (Throwable cause) {
                throw failure(cause);
            }
        }
    }

    /** Flushes and closes the sink, if it is open, and tells it of the job's failure, if there is one. */
    public void close(@Nullable JobFailedException jobFailure) {
        if (!open) {
            return;
        }
        open = false;
        try (AutoCloseable closing = sink::close) {
            if (unflushed) {
                sink.flush();
            }
            if (jobFailure != null) {
                sink.abort(jobFailure);
            }
        } catch (Throwable cause) {
            throw failure(cause);
        }
    }

    private JobFailedException failure(Throwable cause) {
        unflushed = false;
        return Failures.of(name, lastSequence, null, cause);
    }
}
