package io.millrace.engine.internal.commit;

import io.millrace.engine.Delivery;
import io.millrace.engine.Destination;
import io.millrace.engine.DurableSink;
import io.millrace.engine.StageMetrics;
import io.millrace.engine.internal.graph.ServerSink;
import io.millrace.engine.internal.lifecycle.JobRemedies;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import io.millrace.row.diagnostic.DiagnosedIOException;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.Remedy;
import io.millrace.row.internal.RowText;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The sink of a {@link Destination}. It leaves out the rows that the server has, and hands the others to a {@link BatchWriter}. */
public final class CommittingSink implements DurableSink, ServerSink {
    private static final int MAX_SHOWN_CHARS = 1000;

    private static final Remedy EMPTY_IT = Remedy.of("empty it, or name another output");

    private final Destination destination;
    private SinkContext context = SinkContext.none();
    private volatile @Nullable BatchWriter batchWriter;
    private volatile long rowsAtPosition;
    private SinkPosition delivered = SinkPosition.START;

    // The two parts of its current position.
    private long sequence;
    private long rows;
    /** The rows that a user's own code has given it. */
    private long unnumbered;
    /** Null unless its rows are a table's changes, and its server finds rows by a key. */
    private @Nullable KeyedChanges changes;

    public CommittingSink(Destination destination) {
        this.destination = destination;
    }

    /** Called by a job before it opens the sink. */
    public void attach(SinkContext newContext) {
        context = newContext;
    }

    /** How full the queue to its server is, once it is open. Any thread may ask. */
    public Optional<StageMetrics> queue() {
        return Optional.ofNullable(batchWriter).map(BatchWriter::queue);
    }

    @Override
    public List<String> key(Schema schema) {
        return destination.key(schema);
    }

    @Override
    public void open(Schema schema) throws IOException {
        Optional<String> stale = findStaleRows();
        if (stale.isPresent()) {
            throw new DiagnosedIOException(
                    stale.get(),
                    EMPTY_IT,
                    JobRemedies.ALLOW_LOSS.advise(
                            "to keep those rows, give the job a journal, and start it once with"));
        }
        start(schema, SinkPosition.START);
    }

    /** Only a journal's first start reads rows that an earlier run has read. */
    @Override
    public Optional<Loss> lossAt(Schema schema, byte @Nullable [] position, boolean wasClosedThere) throws IOException {
        if (position != null) {
            return Optional.empty();
        }
        Optional<String> stale = findStaleRows();
        if (stale.isPresent()) {
            return Optional.of(new Loss(
                    Diagnostic.of(
                            Diagnostic.Code.JOURNAL_MISMATCH,
                            stale.get(),
                            Remedy.of("go on with the journal that wrote them"),
                            EMPTY_IT),
                    false));
        }
        Optional<Loss> own = findMarked(
                context.marks().ofOwnRuns(),
                " has rows that an earlier run of this job wrote from the same input, and a new journal would write them again");
        return own.isPresent()
                ? own
                : findMarked(
                        context.marks().ofUnknownRuns(),
                        " has rows that an earlier run wrote from the same input. That run or this one has no name, so both may be the same job, and a new journal would write them again");
    }

    @Override
    public void openAt(Schema schema, byte @Nullable [] position) throws IOException {
        if (!context.journal().isDurable()) {
            throw new IllegalStateException(
                    "a destination's sink can't be written exactly once from inside another: give it to the stream itself");
        }
        start(schema, SinkPosition.of(position));
    }

    @Override
    public void accept(Row row) throws IOException, InterruptedException {
        batchWriter().add(row, false, ++unnumbered, Delivery.NO_TIME, 0, 0, 0);
    }

    @Override
    public void accept(Row row, Delivery delivery) throws IOException, InterruptedException {
        rows = delivery.sequence() > sequence ? 1 : rows + 1;
        sequence = Math.max(sequence, delivery.sequence());
        if (delivered.covers(sequence, rows)) {
            context.counters().onCommitted(1);
            return;
        }
        if (context.skips().test(delivery.id())) {
            context.counters().onSkipped();
            TransactionalWriter.LOG.log(
                    System.Logger.Level.WARNING,
                    "'" + context.sink() + "' leaves out its row " + delivery.id() + " on request: "
                            + RowText.shorten(row.toString(), MAX_SHOWN_CHARS));
        } else if (changes != null) {
            batchWriter()
                    .add(
                            changes.rowOf(row),
                            changes.isDelete(row),
                            delivery.id(),
                            delivery.eventTimeNs(),
                            delivery.sequence(),
                            sequence,
                            rows);
        } else {
            batchWriter().add(row, false, delivery.id(), delivery.eventTimeNs(), delivery.sequence(), sequence, rows);
        }
    }

    @Override
    public byte[] position() {
        rowsAtPosition = batchWriter().rowsAdded();
        return new SinkPosition(sequence, rows).bytes();
    }

    @Override
    public void force() throws IOException, InterruptedException {
        batchWriter().awaitWritten(rowsAtPosition);
    }

    @Override
    public void close() throws IOException, InterruptedException {
        batchWriter().finish();
    }

    @Override
    public boolean mayBlock() {
        return true;
    }

    private Optional<String> findStaleRows() throws IOException {
        return (context.takesDeletes() ? destination.findRows() : Optional.<String>empty())
                .map(
                        target -> target
                                + " has rows already. This job starts from nothing, and deletes only rows that it has seen, so any of them that its input no longer has would stay for ever");
    }

    private Optional<Loss> findMarked(Set<String> marks, String problem) throws IOException {
        return (marks.isEmpty() ? Optional.<String>empty() : destination.findMarked(marks))
                .map(target -> new Loss(
                        Diagnostic.of(
                                Diagnostic.Code.JOURNAL_MISMATCH,
                                target + problem,
                                Remedy.of("go on with that run's journal"),
                                Remedy.of("name another output")),
                        false));
    }

    private void start(Schema given, SinkPosition checkpointed) throws IOException {
        changes = context.takesDeletes() ? new KeyedChanges(given) : null;
        Schema schema = changes == null ? given : changes.stored();
        TransactionalWriter transactions = new TransactionalWriter(destination, schema, context);
        delivered = transactions.open(checkpointed);
        sequence = checkpointed.sequence();
        rows = checkpointed.rows();
        batchWriter = BatchWriter.start(transactions, schema, context);
    }

    private BatchWriter batchWriter() {
        return Objects.requireNonNull(batchWriter, "the sink is not open");
    }
}
