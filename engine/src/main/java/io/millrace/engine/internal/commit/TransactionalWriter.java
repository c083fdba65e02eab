package io.millrace.engine.internal.commit;

import io.millrace.engine.Destination;
import io.millrace.engine.JobFailedException;
import io.millrace.engine.UnavailableException;
import io.millrace.engine.internal.context.JournalAccess;
import io.millrace.engine.internal.lifecycle.JobFailures;
import io.millrace.engine.internal.lifecycle.JobRemedies;
import io.millrace.row.BadRowException;
import io.millrace.row.Schema;
import io.millrace.row.diagnostic.Remedy;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Gets batches into a destination whatever its server does, each row once where there is a journal. One thread at a time owns it. */
final class TransactionalWriter {
    static final System.Logger LOG = System.getLogger("io.millrace.engine");

    /** A server may let an older position expire, as Kafka does after a week. */
    private static final long SURELY_KEPT_NS = TimeUnit.HOURS.toNanos(1);

    private final Destination destination;
    private final Schema schema;
    private final SinkContext context;
    private final JournalAccess journal;

    /** The name under which the server keeps its position; null with no journal. */
    private final @Nullable String writer;

    private final AtomicLong rowsWritten = new AtomicLong();
    private Set<String> marks = Set.of();
    private boolean isMarked;
    private long markedAtNs;
    private boolean connected;
    private long storedAtNs;

    /** What the server is known to have. */
    private SinkPosition stored = SinkPosition.START;

    /** What it has if the write that failed got through after all. */
    private @Nullable SinkPosition inDoubt;

    TransactionalWriter(Destination destination, Schema schema, SinkContext context) {
        this.destination = destination;
        this.schema = schema;
        this.context = context;
        this.journal = context.journal();
        this.writer = journal.nameFor(context.sink()).orElse(null);
    }

    /** Connects for the first time, and returns how far the server has the rows. */
    SinkPosition open(SinkPosition checkpointed) throws IOException {
        marks = writer == null ? Set.of() : context.marks().left();
        SinkPosition found = connect();
        stored = found == null ? SinkPosition.START : found;
        storedAtNs = context.backoff().nowNs();
        if (found != null && stored.sequence() > journal.acceptedSequence()) {
            disconnect();
            throw new IOException("its server has the rows up to sequence " + stored.sequence()
                    + ", but the journal ends at " + journal.acceptedSequence()
                    + ", so it is an older copy: start from the newest copy, or " + JobRemedies.START_OVER.advice());
        }
        if (stored.sequence() < checkpointed.sequence()) {
            LOG.log(
                    System.Logger.Level.WARNING,
                    "'" + context.sink() + "' had written its rows up to sequence " + checkpointed.sequence()
                            + ", but its server "
                            + (found == null ? "has no record of that" : "knows only of " + stored.sequence())
                            + ". It gets the rows from after sequence " + checkpointed.sequence() + " on");
        }
        return stored;
    }

    /** A row that the server won't take is found by halving, so that all before it are written. */
    void write(CommitBatch batch, BooleanSupplier stopped) throws IOException {
        journal.force();
        int step = batch.size();
        for (int from = 0; from < batch.size(); ) {
            int to = Math.min(from + step, batch.size());
            try {
                write(batch, from, to, stopped);
                rowsWritten.addAndGet(to - from);
                context.counters().onCommitted(to - from);
                from = to;
            } catch (BadRowException refused) {
                disconnect();
                if (to - from == 1) {
                    JobFailedException failure = JobFailures.of(context.sink(), batch.sequenceOf(from), null, refused);
                    throw writer == null ? failure : withFix(failure, batch.idOf(from));
                }
                step = (to - from + 1) / 2;
            }
        }
    }

    /** How soon it is due again; {@link Long#MAX_VALUE} for never. */
    long upkeepNs() throws IOException {
        return destination.upkeep().map(Duration::toNanos).orElse(Long.MAX_VALUE);
    }

    void finish() throws IOException {
        destination.finish();
    }

    /** Any thread may ask. */
    long rowsWritten() {
        return rowsWritten.get();
    }

    void disconnect() {
        if (connected) {
            connected = false;
            destination.disconnect();
        }
    }

    private void write(CommitBatch batch, int from, int to, BooleanSupplier stopped) throws IOException {
        SinkPosition mark = batch.markAfter(to);
        while (true) {
            long beganNs = context.backoff().nowNs();
            try {
                if (connected || !reconnect()) {
                    boolean marksNow = !marks.isEmpty() && (!isMarked || beganNs - markedAtNs > SURELY_KEPT_NS);
                    if (marksNow) {
                        destination.mark(marks);
                    }
                    inDoubt = mark;
                    destination.write(batch.rows(from, to), writer == null ? null : mark.text());
                    isMarked |= marksNow;
                    markedAtNs = marksNow ? beganNs : markedAtNs;
                }
                stored = mark;
                storedAtNs = beganNs;
                inDoubt = null;
                context.backoff().succeeded();
                return;
            } catch (UnavailableException unavailable) {
                disconnect();
                context.backoff().backOff(unavailable, beganNs, stopped);
            } catch (BadRowException refused) {
                inDoubt = null;
                throw refused;
            }
        }
    }

    /** Says whether the write that failed had got through. */
    private boolean reconnect() throws IOException {
        SinkPosition found = Objects.requireNonNullElse(connect(), SinkPosition.START);
        if (writer == null || found.equals(stored) || found.equals(inDoubt)) {
            return writer != null && !found.equals(stored);
        }
        String state = "its server has "
                + (found.equals(SinkPosition.START)
                        ? "no record of its rows"
                        : "its rows up to sequence " + found.sequence())
                + ", and the job has written them up to sequence " + stored.sequence();
        if (found.equals(SinkPosition.START) && context.backoff().nowNs() - storedAtNs > SURELY_KEPT_NS) {
            LOG.log(System.Logger.Level.WARNING, "'" + context.sink() + "' goes on from there, though " + state);
            stored = SinkPosition.START;
            return false;
        }
        throw new IOException(state
                + (stored.covers(found.sequence(), found.rows())
                        ? ", so the server has lost some: start the job again, to write those since the last checkpoint anew"
                        : ", so another job writes from a copy of this journal: run only one of them"));
    }

    /** Skipping its entry would be no fix, since the next entry would fire the same window. */
    private JobFailedException withFix(JobFailedException failure, long id) {
        return JobFailures.onRestart(
                failure,
                "A restart gives the sink this row again",
                Remedy.of("fix the server's side"),
                JobRemedies.SKIP_OUTPUT.advise("leave the row out with", context.sink() + "=" + id));
    }

    private @Nullable SinkPosition connect() throws IOException {
        connected = true;
        try {
            String position = destination.connect(schema, writer);
            return position == null || writer == null ? null : SinkPosition.parse(position);
        } catch (IOException | RuntimeException e) {
            disconnect();
            throw e;
        }
    }
}
