package io.millrace.engine.internal.commit;

import io.millrace.engine.Delivery;
import io.millrace.engine.Destination;
import io.millrace.engine.DurableSink;
import io.millrace.engine.internal.flow.Journaling;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The sink of a {@link Destination}. It leaves out the rows that the server has, and hands the others to a {@link Courier}. */
public final class CommittingSink implements DurableSink {
    private final Destination destination;
    private SinkHost host = SinkHost.none();
    private volatile @Nullable Courier courier;
    private volatile long rowsAtPosition;
    private Mark delivered = Mark.START;
    private long lastId;
    private long highestSequence;

    public CommittingSink(Destination destination) {
        this.destination = destination;
    }

    /** Called by a job before it opens the sink. */
    public void attach(SinkHost newHost) {
        host = newHost;
    }

    @Override
    public void open(Schema schema) throws IOException {
        start(schema, null, Mark.START);
    }

    @Override
    public void openAt(Schema schema, byte @Nullable [] position) throws IOException {
        if (host.journaling() == null) {
            throw new IllegalStateException(
                    "a destination's sink can't be written exactly once from inside another: give it to the stream itself");
        }
        start(schema, host.journaling(), Mark.of(position));
    }

    @Override
    public void accept(Row row) throws IOException, InterruptedException {
        courier().add(row, 0, 0, 0);
    }

    @Override
    public void accept(Row row, Delivery delivery) throws IOException, InterruptedException {
        lastId = delivery.id();
        highestSequence = Math.max(highestSequence, delivery.sequence());
        if (!delivered.covers(lastId, delivery.sequence())) {
            courier().add(row, lastId, delivery.sequence(), highestSequence);
        }
    }

    @Override
    public byte[] position() {
        rowsAtPosition = courier().rowsAdded();
        return new Mark(lastId, highestSequence).bytes();
    }

    @Override
    public void force() throws IOException, InterruptedException {
        courier().awaitWritten(rowsAtPosition);
    }

    @Override
    public void close() throws IOException, InterruptedException {
        courier().finish();
    }

    @Override
    public boolean mayBlock() {
        return true;
    }

    private void start(Schema schema, @Nullable Journaling journaling, Mark checkpointed) throws IOException {
        Transactions transactions = new Transactions(destination, schema, host, journaling);
        delivered = transactions.open(checkpointed);
        lastId = checkpointed.id();
        highestSequence = checkpointed.sequence();
        courier = Courier.start(transactions, schema, host, journaling != null);
    }

    private Courier courier() {
        return Objects.requireNonNull(courier, "the sink is not open");
    }
}
