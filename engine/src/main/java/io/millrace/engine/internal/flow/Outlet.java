package io.millrace.engine.internal.flow;

import io.millrace.engine.JobFailedException;
import io.millrace.engine.Sink;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;

/** A user's sink inside a job. It puts the sink's name on whatever goes wrong, and opens and closes it once. */
public final class Outlet {
    private final String name;
    private final Schema schema;
    private final Sink sink;
    private final Counter taken = new Counter();
    private long lastSequence;
    private boolean open;
    private boolean unflushed;
    private volatile boolean abandoned;

    public Outlet(String name, Schema schema, Sink sink) {
        this.name = name;
        this.schema = schema;
        this.sink = sink;
    }

    public long rowsTaken() {
        return taken.get();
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

    public void accept(FlatRow row, long sequence) {
        if (abandoned) {
            return;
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

    /** Flushes and closes the sink, if it is open. */
    public void close() {
        if (!open) {
            return;
        }
        open = false;
        try (AutoCloseable closing = sink::close) {
            if (unflushed) {
                sink.flush();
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
