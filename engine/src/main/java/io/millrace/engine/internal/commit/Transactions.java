package io.millrace.engine.internal.commit;

import io.millrace.engine.Destination;
import io.millrace.engine.UnavailableException;
import io.millrace.engine.internal.flow.Failures;
import io.millrace.engine.internal.flow.Journaling;
import io.millrace.row.BadRowException;
import io.millrace.row.Schema;
import java.io.IOException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Gets batches into a destination whatever its server does, each row once where there is a journal. One thread at a time owns it. */
final class Transactions {
    private static final System.Logger LOG = System.getLogger("io.millrace.engine");

    private final Destination destination;
    private final Schema schema;
    private final SinkHost host;
    private final @Nullable Journaling journaling;
    private final @Nullable String writer;
    private boolean connected;

    /** What the server is known to have. */
    private Mark stored = Mark.START;

    /** What it has if the write that failed got through after all. */
    private @Nullable Mark inDoubt;

    Transactions(Destination destination, Schema schema, SinkHost host, @Nullable Journaling journaling) {
        this.destination = destination;
        this.schema = schema;
        this.host = host;
        this.journaling = journaling;
        this.writer = journaling == null ? null : journaling.nameFor(host.sink());
    }

    /** Connects for the first time, and returns how far the server has the rows. */
    Mark open(Mark checkpointed) throws IOException {
        Mark found = connect();
        stored = found == null ? Mark.START : found;
        if (journaling != null && stored.sequence() > journaling.acceptedSequence()) {
            disconnect();
            throw new IOException("its server has the rows up to sequence " + stored.sequence()
                    + ", but the journal ends at " + journaling.acceptedSequence()
                    + ", so it is an older copy: start from the newest copy, or with a new journal folder");
        }
        if (stored.sequence() < checkpointed.sequence()) {
            LOG.log(
                    System.Logger.Level.WARNING,
                    "'" + host.sink() + "' had written its rows up to sequence " + checkpointed.sequence()
                            + ", but its server "
                            + (found == null ? "has no record of that" : "knows only of " + stored.sequence())
                            + ". It gets the rows from after sequence " + checkpointed.sequence() + " on");
        }
        return stored;
    }

    /** A row that the server won't take is found by halving, so that all before it are written. */
    void write(Batch batch, BooleanSupplier stopped) throws IOException {
        if (journaling != null) {
            journaling.force();
        }
        int step = batch.size();
        for (int from = 0; from < batch.size(); ) {
            int to = Math.min(from + step, batch.size());
            try {
                write(batch, from, to, stopped);
                from = to;
            } catch (BadRowException refused) {
                disconnect();
                if (to - from == 1) {
                    long sequence = batch.sequenceOf(from);
                    throw Failures.of(
                            host.sink(),
                            sequence,
                            null,
                            refused,
                            journaling == null ? "" : Failures.sinkHint(sequence));
                }
                step = (to - from + 1) / 2;
            }
        }
    }

    void disconnect() {
        if (connected) {
            connected = false;
            destination.disconnect();
        }
    }

    private void write(Batch batch, int from, int to, BooleanSupplier stopped) throws IOException {
        Mark mark = batch.markAfter(to);
        while (true) {
            long beganNs = host.retries().nowNs();
            try {
                if (connected || !reconnect()) {
                    inDoubt = mark;
                    destination.write(batch.rows(from, to), writer == null ? null : mark.text());
                }
                stored = mark;
                inDoubt = null;
                host.retries().succeeded();
                return;
            } catch (UnavailableException away) {
                disconnect();
                host.retries().backOff(away, beganNs, stopped);
            } catch (BadRowException refused) {
                inDoubt = null;
                throw refused;
            }
        }
    }

    /** Says whether the write that failed had got through. A position may expire, but not that of a write just made. */
    private boolean reconnect() throws IOException {
        Mark found = connect();
        if (found == null && writer != null && !stored.equals(Mark.START)) {
            LOG.log(
                    System.Logger.Level.WARNING,
                    "'" + host.sink() + "' had written its rows up to sequence " + stored.sequence()
                            + ", but its server no longer has a record of that. It gets the rows from there on");
        }
        if (found == null || found.equals(stored) || found.equals(inDoubt)) {
            return found != null && !found.equals(stored);
        }
        throw new IOException("its server has the rows up to number " + found.id() + ", where this job has written "
                + stored.id()
                + (found.id() < stored.id()
                        ? ", so the server has lost some: start the job again, to write those since the last checkpoint anew"
                        : ", so another job writes from a copy of this journal: run only one of them"));
    }

    private @Nullable Mark connect() throws IOException {
        connected = true;
        try {
            String position = destination.connect(schema, writer);
            return position == null || writer == null ? null : Mark.parse(position);
        } catch (IOException | RuntimeException e) {
            disconnect();
            throw e;
        }
    }
}
